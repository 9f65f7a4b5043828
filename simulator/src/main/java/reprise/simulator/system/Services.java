package reprise.simulator.system;

import android.app.ActivityManager;
import android.app.IServiceConnection;
import android.app.Notification;
import android.app.ServiceStartArgs;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import android.content.pm.ServiceInfo;
import android.content.res.CompatibilityInfo;
import android.os.Binder;
import android.os.IBinder;
import android.os.IInterface;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reprise.simulator.link.Members;

/** Started and bound services. One lives while it is started or has a client that created it. */
final class Services {
  /** A service, which is also the token by which the app names it. */
  private static final class Entry extends Binder {
    final ServiceInfo info;
    final List<Binding> bindings = new ArrayList<>();
    boolean created;
    boolean started;
    boolean foreground;
    int lastStart;

    Entry(ServiceInfo info) {
      this.info = info;
    }

    ComponentName name() {
      return new ComponentName(info.packageName, info.name);
    }
  }

  /** The clients of one intent, which share the binder that {@code onBind} returned. */
  private static final class Binding extends Binder {
    final Intent intent;
    final Map<IInterface, Boolean> clientsAutoCreate = new LinkedHashMap<>();
    boolean requested;
    boolean published;
    boolean rebind;
    IBinder binder;

    Binding(Intent intent) {
      this.intent = intent;
    }
  }

  /** A client within the system server. */
  interface Listener extends IInterface {
    void connected(IBinder service);
  }

  private final Map<String, Entry> services = new LinkedHashMap<>();
  private final InstalledApp app;
  private final Client client;

  Services(InstalledApp app, Client client) {
    this.app = app;
    this.client = client;
  }

  void processDied() {
    services.clear();
  }

  public ComponentName startService(Intent intent, String type) {
    Entry service = resolve(intent, type);
    if (service == null) {
      return null;
    }
    service.started = true;
    create(service);
    ServiceStartArgs start = new ServiceStartArgs(false, ++service.lastStart, 0, Wire.copy(intent));
    client.call("scheduleServiceArgs", service, new ParceledListSlice<>(List.of(start)));
    return service.name();
  }

  public int stopService(Intent intent, String type) {
    Entry service = resolve(intent, type);
    return service != null && service.created && stopServiceToken(service, -1) ? 1 : 0;
  }

  public boolean stopServiceToken(IBinder token, int start) {
    if (!(token instanceof Entry service) || (start >= 0 && start != service.lastStart)) {
      return false;
    }
    service.started = false;
    destroyIfUnused(service);
    return true;
  }

  public void setServiceForeground(IBinder token, Notification notification) {
    if (token instanceof Entry service) {
      service.foreground = notification != null;
    }
  }

  public int bindService(Intent intent, String type, IServiceConnection connection, int flags) {
    return bind(intent, type, connection, (flags & Context.BIND_AUTO_CREATE) != 0) ? 1 : 0;
  }

  public int bindServiceInstance(
      Intent intent, String type, IServiceConnection connection, int flags) {
    return bindService(intent, type, connection, flags);
  }

  boolean bind(Intent intent, String type, IInterface connection, boolean autoCreate) {
    Entry service = resolve(intent, type);
    if (service == null) {
      return false;
    }
    Binding binding = binding(service, intent);
    if (binding == null) {
      binding = new Binding(Wire.copy(intent));
      service.bindings.add(binding);
    }
    binding.clientsAutoCreate.put(connection, autoCreate);
    if (binding.published) {
      connect(connection, service, binding.binder);
    }
    if (autoCreate || service.created) {
      create(service);
    }
    return true;
  }

  public void publishService(IBinder token, Intent intent, Call call) {
    if (token instanceof Entry service && service.created) {
      Binding binding =
          intent == null ? (Binding) call.get(IBinder.class, 1) : binding(service, intent);
      if (binding != null && !binding.published) {
        binding.published = true;
        binding.binder = call.last(IBinder.class, 0);
        List.copyOf(binding.clientsAutoCreate.keySet())
            .forEach(each -> connect(each, service, binding.binder));
      }
    }
  }

  public boolean unbindService(IServiceConnection connection) {
    unbind(connection);
    return true;
  }

  void unbind(IInterface connection) {
    for (Entry service : List.copyOf(services.values())) {
      for (Binding binding : service.bindings) {
        boolean last =
            binding.clientsAutoCreate.remove(connection) != null
                && binding.clientsAutoCreate.isEmpty();
        if (last && binding.requested) {
          requestUnbind(service, binding);
        }
      }
      destroyIfUnused(service);
    }
  }

  /** The app calls this only if {@code onUnbind} asked for {@code onRebind}. */
  public void unbindFinished(IBinder token, Intent intent, Call call) {
    if (token instanceof Entry service && service.created) {
      Binding binding =
          intent == null ? (Binding) call.get(IBinder.class, 1) : binding(service, intent);
      if (binding != null) {
        binding.rebind = true;
        create(service);
      }
    }
  }

  public IBinder peekService(Intent intent, String type) {
    Entry service = resolve(intent, type);
    Binding binding = service == null ? null : binding(service, intent);
    return binding == null ? null : binding.binder;
  }

  public List<ActivityManager.RunningServiceInfo> getServices() {
    List<ActivityManager.RunningServiceInfo> running = new ArrayList<>();
    for (Entry service : services.values()) {
      if (service.created) {
        ActivityManager.RunningServiceInfo info = new ActivityManager.RunningServiceInfo();
        info.service = service.name();
        info.process = service.info.processName;
        info.pid = android.os.Process.myPid();
        info.uid = InstalledApp.UID;
        info.started = service.started;
        info.foreground = service.foreground;
        running.add(info);
      }
    }
    return running;
  }

  /** Creates the service if need be, and asks it for the binders that clients wait for. */
  private void create(Entry service) {
    if (!service.created) {
      service.created = true;
      client.call(
          "scheduleCreateService",
          service,
          service.info,
          CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO);
    }
    for (Binding binding : service.bindings) {
      if (!binding.clientsAutoCreate.isEmpty()
          && !binding.requested
          && (!binding.published || binding.rebind)) {
        client.call(
            "scheduleBindService", service, binding, Wire.copy(binding.intent), binding.rebind);
        binding.requested = true;
        binding.rebind = false;
      }
    }
  }

  private void requestUnbind(Entry service, Binding binding) {
    binding.requested = false;
    client.call("scheduleUnbindService", service, binding, Wire.copy(binding.intent));
  }

  private void destroyIfUnused(Entry service) {
    if (!service.created
        || service.started
        || service.bindings.stream()
            .anyMatch(binding -> binding.clientsAutoCreate.containsValue(true))) {
      return;
    }
    // Clients that did not create the service stay bound, and will reach its next instance.
    Entry next = new Entry(service.info);
    for (Binding binding : service.bindings) {
      binding.clientsAutoCreate.keySet().forEach(each -> connect(each, service, null));
      if (binding.requested) {
        requestUnbind(service, binding);
      }
      Binding kept = new Binding(binding.intent);
      kept.clientsAutoCreate.putAll(binding.clientsAutoCreate);
      next.bindings.add(kept);
    }
    service.created = false;
    services.put(service.info.name, next);
    client.call("scheduleStopService", service);
  }

  private void connect(IInterface connection, Entry service, IBinder binder) {
    if (connection instanceof Listener listener) {
      listener.connected(binder);
    } else {
      client.send(
          () ->
              Members.call(
                  connection, "connected", service.name(), Members.maybe(IBinder.class, binder)));
    }
  }

  private static Binding binding(Entry service, Intent intent) {
    return service.bindings.stream()
        .filter(each -> each.intent.filterEquals(intent))
        .findFirst()
        .orElse(null);
  }

  private Entry resolve(Intent intent, String type) {
    List<ServiceInfo> found = app.match(app.manifest().services, intent, type, false);
    return found.isEmpty()
        ? null
        : services.computeIfAbsent(found.get(0).name, name -> new Entry(found.get(0)));
  }
}
