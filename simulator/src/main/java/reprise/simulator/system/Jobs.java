package reprise.simulator.system;

import android.app.job.IJobCallback;
import android.app.job.IJobService;
import android.app.job.JobInfo;
import android.app.job.JobParameters;
import android.app.job.JobScheduler;
import android.app.job.JobWorkItem;
import android.content.Intent;
import android.content.pm.ParceledListSlice;
import android.os.IBinder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reprise.simulator.link.Members;

/**
 * The job scheduler. The phone is charging and in use, so a job runs after its minimum latency,
 * unless it needs an idle device or a content change; then only its deadline starts it.
 */
final class Jobs {
  private final Map<Integer, Job> jobs = new LinkedHashMap<>();
  private final Services services;
  private final Client client;

  Jobs(Services services, Client client) {
    this.services = services;
    this.client = client;
  }

  void processDied() {
    jobs.clear();
  }

  public int schedule(JobInfo info) {
    cancel(info.getId());
    Job job = new Job(Wire.copy(info));
    jobs.put(info.getId(), job);
    boolean blocked = info.isRequireDeviceIdle() || info.getTriggerContentUris() != null;
    if (!blocked || info.hasLateConstraint()) {
      job.startAfter(blocked ? info.getMaxExecutionDelayMillis() : info.getMinLatencyMillis());
    }
    return JobScheduler.RESULT_SUCCESS;
  }

  public int enqueue(JobInfo info, JobWorkItem item) {
    if (!jobs.containsKey(info.getId())) {
      schedule(info);
    }
    jobs.get(info.getId()).work.add(Wire.copy(item));
    return JobScheduler.RESULT_SUCCESS;
  }

  public void cancel(int id) {
    Job job = jobs.remove(id);
    if (job != null) {
      job.stop();
    }
  }

  public void cancelAll() {
    List.copyOf(jobs.keySet()).forEach(this::cancel);
  }

  public void cancelAllInNamespace() {
    cancelAll();
  }

  public JobInfo getPendingJob(int id) {
    return jobs.containsKey(id) ? Wire.copy(jobs.get(id).info) : null;
  }

  public Object getAllPendingJobs(Call call) {
    List<JobInfo> all = getAllPendingJobsInNamespace();
    boolean byNamespace = call.type().returnType() == Map.class;
    return byNamespace ? Collections.singletonMap(null, new ParceledListSlice<>(all)) : all;
  }

  public List<JobInfo> getAllPendingJobsInNamespace() {
    return new ArrayList<>(jobs.keySet().stream().map(this::getPendingJob).toList());
  }

  /** One job: the system's connection to its service, and the callback that the service gets. */
  private final class Job implements Services.Listener {
    final JobInfo info;
    final Deque<JobWorkItem> work = new ArrayDeque<>();
    private Timers.Timer timer;
    private IJobService service;
    private JobParameters parameters;
    private int unfinished;

    Job(JobInfo info) {
      this.info = info;
    }

    void startAfter(long millis) {
      timer =
          Timers.after(
              millis,
              () -> services.bind(new Intent().setComponent(info.getService()), null, this, true));
    }

    void stop() {
      if (timer != null) {
        timer.cancel();
      }
      tell("stopJob");
      release();
    }

    @Override
    public void connected(IBinder binder) {
      service = IJobService.Stub.asInterface(binder);
      parameters =
          Members.make(
              JobParameters.class,
              Endpoint.of(IJobCallback.class, this).asBinder(),
              info.getId(),
              info.getExtras(),
              info.getTransientExtras());
      tell("startJob");
    }

    @Override
    public IBinder asBinder() {
      return null;
    }

    public void acknowledgeStartMessage(boolean ongoing) {
      if (!ongoing) {
        jobFinished(false);
      }
    }

    public JobWorkItem dequeueWork() {
      JobWorkItem item = work.poll();
      if (item != null) {
        unfinished++;
      } else if (unfinished == 0) {
        jobFinished(false);
      }
      return item;
    }

    public boolean completeWork() {
      unfinished--;
      return true;
    }

    public void jobFinished(boolean again) {
      if (service == null) {
        return;
      }
      release();
      if (again || info.isPeriodic()) {
        startAfter(again ? info.getInitialBackoffMillis() : info.getIntervalMillis());
      } else {
        jobs.remove(info.getId(), this);
      }
    }

    private void tell(String method) {
      IJobService target = service;
      JobParameters sent = parameters;
      if (target != null) {
        client.send(() -> Members.call(target, method, sent));
      }
    }

    private void release() {
      service = null;
      services.unbind(this);
    }
  }
}
