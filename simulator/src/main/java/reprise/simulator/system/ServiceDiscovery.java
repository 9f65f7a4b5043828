package reprise.simulator.system;

import reprise.simulator.link.Limit;
import reprise.simulator.link.Members;

/**
 * Network service discovery on a network with no other device: it starts, stops and finds nothing.
 */
final class ServiceDiscovery {
  private final Client client;
  private final Object listener;

  /** {@code listener} is the app's callback, or null until it has connected. */
  ServiceDiscovery(Client client, Object listener) {
    this.client = client;
    this.listener = listener;
  }

  public Object connect(Call call) {
    return Endpoint.of(call.type().returnType(), new ServiceDiscovery(client, call.arguments()[0]));
  }

  public Object getMessenger() {
    throw new Limit("network service discovery on this API level");
  }

  public void discoverServices(Call call) {
    reply("onDiscoverServicesStarted", call);
  }

  public void stopDiscovery(Call call) {
    reply("onStopDiscoverySucceeded", call);
  }

  public void registerService(Call call) {
    Object service = Members.call(call.arguments()[1], "getServiceInfo");
    client.send(
        () -> Members.call(listener, "onRegisterServiceSucceeded", call.arguments()[0], service));
  }

  public void unregisterService(Call call) {
    reply("onUnregisterServiceSucceeded", call);
  }

  private void reply(String callback, Call call) {
    client.send(() -> Members.call(listener, callback, call.arguments()));
  }
}
