package reprise.runtime;

import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;

/** The forms of what ConnectivityManager returns. Their fields hold locks and binders. */
final class NetworkForms {
  static final String NETWORK = "Network";
  static final String CAPABILITIES = "NetworkCapabilities";
  static final String LINK = "LinkProperties";

  private NetworkForms() {}

  /** Null for an object of another class. */
  static Struct toValue(Object object) {
    if (object instanceof Network) {
      return new Struct(NETWORK).with("id", Integer.parseInt(object.toString()));
    }
    if (object instanceof NetworkCapabilities) {
      NetworkCapabilities all = (NetworkCapabilities) object;
      Struct struct = new Struct(CAPABILITIES).with("bits", Hidden.capabilityBits(all));
      struct.with("down", all.getLinkDownstreamBandwidthKbps());
      return struct.with("up", all.getLinkUpstreamBandwidthKbps());
    }
    if (object instanceof LinkProperties) {
      List<Object> servers = new ArrayList<>();
      for (InetAddress server : ((LinkProperties) object).getDnsServers()) {
        servers.add(Sockets.toValue(server));
      }
      String name = ((LinkProperties) object).getInterfaceName();
      return new Struct(LINK).with("interface", name).with("dns", servers);
    }
    return null;
  }

  static Object toObject(Struct struct) {
    if (struct.type.equals(NETWORK)) {
      return Hidden.network(struct.integer("id"));
    }
    if (struct.type.equals(CAPABILITIES)) {
      return Hidden.capabilities(struct.list("bits"), struct.integer("down"), struct.integer("up"));
    }
    List<InetAddress> servers = new ArrayList<>();
    for (Object server : struct.list("dns")) {
      servers.add(Sockets.toAddress(server));
    }
    return Hidden.link(struct.text("interface"), servers);
  }
}
