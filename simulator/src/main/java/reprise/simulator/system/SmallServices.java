package reprise.simulator.system;

import android.app.AppOpsManager;
import android.app.SyncNotedAppOp;
import android.app.UiModeManager;
import android.content.ClipData;
import android.content.ClipDescription;
import android.content.Context;
import android.content.IOnPrimaryClipChangedListener;
import android.content.res.Configuration;
import android.hardware.biometrics.BiometricPrompt;
import android.hardware.biometrics.IBiometricServiceReceiver;
import android.media.AudioManager;
import android.net.ConnectivityManager;
import android.net.LinkProperties;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkInfo;
import android.net.NetworkRequest;
import android.net.wifi.WifiInfo;
import android.net.wifi.WifiManager;
import android.os.Bundle;
import android.os.Environment;
import android.os.Message;
import android.os.Messenger;
import android.os.Parcelable;
import android.os.UserHandle;
import android.os.storage.StorageVolume;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import reprise.simulator.link.Members;

/** The services that need only a few answers to look like an idle, unlocked phone on Wi-Fi. */
final class SmallServices {
  private SmallServices() {}

  static void publish(Client client) {
    ServiceTable.publish(Context.USER_SERVICE, new Users());
    ServiceTable.publish(Context.POWER_SERVICE, new Power());
    ServiceTable.publish(Context.CONNECTIVITY_SERVICE, new Connectivity(client));
    ServiceTable.publish(Context.CLIPBOARD_SERVICE, new Clipboard(client));
    ServiceTable.publish(Context.AUDIO_SERVICE, new Audio());
    ServiceTable.publish(Context.UI_MODE_SERVICE, new UiMode());
    ServiceTable.publish(Context.APP_OPS_SERVICE, new AppOps());
    ServiceTable.publish(Context.ACCOUNT_SERVICE, new Accounts(client));
    ServiceTable.publish("auth", new Biometrics(client));
    SoftKeyStore.install();
    ServiceTable.publish(Context.WIFI_SERVICE, new Wifi());
    ServiceTable.publish(Context.NSD_SERVICE, new ServiceDiscovery(client, null));
    ServiceTable.publish("mount", new Volumes());
  }

  private static final class Users {
    public boolean isUserUnlocked() {
      return true;
    }

    public boolean isUserUnlockingOrUnlocked() {
      return true;
    }

    public boolean isUserRunning() {
      return true;
    }

    public int[] getProfileIds() {
      return new int[] {0};
    }

    public Bundle getUserRestrictions() {
      return new Bundle();
    }

    public Bundle getApplicationRestrictions() {
      return new Bundle();
    }
  }

  private static final class Power {
    public boolean isInteractive() {
      return true;
    }

    public boolean isDisplayInteractive() {
      return true;
    }
  }

  /** The user's finger is always there, and always right. */
  private record Biometrics(Client client) {
    public void authenticate(Call call) {
      Object receiver = call.get(IBiometricServiceReceiver.class, 0);
      int kind = BiometricPrompt.AUTHENTICATION_RESULT_TYPE_BIOMETRIC;
      client.send(() -> Members.call(receiver, "onAuthenticationSucceeded", kind));
    }
  }

  private static final class Connectivity {
    private final Client client;
    private int requests;

    Connectivity(Client client) {
      this.client = client;
    }

    public NetworkInfo getActiveNetworkInfo() {
      return getNetworkInfo(ConnectivityManager.TYPE_WIFI);
    }

    public NetworkInfo[] getAllNetworkInfo() {
      return new NetworkInfo[] {
        getNetworkInfo(ConnectivityManager.TYPE_MOBILE), getActiveNetworkInfo()
      };
    }

    public NetworkInfo getNetworkInfo(int type) {
      boolean wifi = type == ConnectivityManager.TYPE_WIFI;
      NetworkInfo info = new NetworkInfo(type, 0, wifi ? "WIFI" : "MOBILE", "");
      info.setIsAvailable(wifi);
      info.setDetailedState(
          wifi ? NetworkInfo.DetailedState.CONNECTED : NetworkInfo.DetailedState.DISCONNECTED,
          null,
          null);
      return info;
    }

    public Network getActiveNetwork() {
      return Members.make(Network.class, 100);
    }

    public Network[] getAllNetworks() {
      return new Network[] {getActiveNetwork()};
    }

    public NetworkCapabilities getNetworkCapabilities() {
      NetworkCapabilities capabilities = new NetworkCapabilities();
      capabilities.addTransportType(NetworkCapabilities.TRANSPORT_WIFI);
      capabilities.addCapability(NetworkCapabilities.NET_CAPABILITY_INTERNET);
      capabilities.addCapability(NetworkCapabilities.NET_CAPABILITY_VALIDATED);
      capabilities.addCapability(NetworkCapabilities.NET_CAPABILITY_NOT_METERED);
      return capabilities;
    }

    public NetworkRequest requestNetwork(Messenger callback) {
      NetworkCapabilities capabilities = getNetworkCapabilities();
      NetworkRequest request =
          new NetworkRequest(
              capabilities, ConnectivityManager.TYPE_NONE, ++requests, NetworkRequest.Type.LISTEN);
      Bundle parts = new Bundle();
      for (Parcelable part :
          List.of(request, getActiveNetwork(), capabilities, new LinkProperties())) {
        parts.putParcelable(part.getClass().getSimpleName(), part);
      }
      Message available = Message.obtain();
      available.what = Members.get(ConnectivityManager.class, "CALLBACK_AVAILABLE");
      available.setData(parts);
      client.send(() -> Members.call(callback, "send", available));
      return request;
    }

    public NetworkRequest listenForNetwork(Messenger callback) {
      return requestNetwork(callback);
    }
  }

  private static final class Wifi {
    public int getWifiEnabledState() {
      return WifiManager.WIFI_STATE_ENABLED;
    }

    public WifiInfo getConnectionInfo() {
      return Members.make(WifiInfo.class);
    }
  }

  private static final class Clipboard {
    private final List<IOnPrimaryClipChangedListener> listeners = new ArrayList<>();
    private final Client client;
    private ClipData clip;

    Clipboard(Client client) {
      this.client = client;
    }

    public void setPrimaryClip(ClipData given) {
      clip = Wire.copy(given);
      listeners.forEach(
          listener -> client.send(() -> Members.call(listener, "dispatchPrimaryClipChanged")));
    }

    public void clearPrimaryClip() {
      setPrimaryClip(null);
    }

    public ClipData getPrimaryClip() {
      return Wire.copy(clip);
    }

    public ClipDescription getPrimaryClipDescription() {
      return clip == null ? null : getPrimaryClip().getDescription();
    }

    public boolean hasPrimaryClip() {
      return clip != null;
    }

    public boolean hasClipboardText() {
      return clip != null && clip.getItemAt(0).getText() != null;
    }

    public void addPrimaryClipChangedListener(IOnPrimaryClipChangedListener listener) {
      listeners.add(listener);
    }

    public void removePrimaryClipChangedListener(IOnPrimaryClipChangedListener listener) {
      listeners.remove(listener);
    }
  }

  private static final class Audio {
    private final Map<Integer, Integer> volumes = new HashMap<>();

    public int getStreamMaxVolume() {
      return 15;
    }

    public int getStreamVolume(int stream) {
      return volumes.getOrDefault(stream, 7);
    }

    public void setStreamVolume(int stream, int volume) {
      volumes.put(stream, volume);
    }

    public void setStreamVolumeWithAttribution(int stream, int volume) {
      setStreamVolume(stream, volume);
    }

    public int getRingerModeExternal() {
      return AudioManager.RINGER_MODE_NORMAL;
    }

    public int requestAudioFocus() {
      return AudioManager.AUDIOFOCUS_REQUEST_GRANTED;
    }
  }

  private static final class UiMode {
    public int getCurrentModeType() {
      return Configuration.UI_MODE_TYPE_NORMAL;
    }

    public int getNightMode() {
      return UiModeManager.MODE_NIGHT_NO;
    }
  }

  private static final class AppOps {
    public Object noteOperation(int operation, Call call) {
      boolean modeOnly = call.type().returnType() == int.class;
      return modeOnly
          ? null
          : new SyncNotedAppOp(
              AppOpsManager.MODE_ALLOWED, operation, null, call.get(String.class, 0));
    }
  }

  private static final class Volumes {
    public StorageVolume[] getVolumeList() {
      File path = new File("/storage/emulated/0");
      Object[] fields = {
        "emulated;0",
        path,
        path,
        "Internal shared storage",
        true,
        false,
        true,
        UserHandle.SYSTEM,
        Members.none(String.class),
        Environment.MEDIA_MOUNTED
      };
      return new StorageVolume[] {Members.make(StorageVolume.class, fields)};
    }

    public boolean isUserKeyUnlocked() {
      return true;
    }

    public boolean isCeStorageUnlocked() {
      return true;
    }
  }
}
