# A default method that was not desugared.
.class public interface abstract Lodd/Job;
.super Ljava/lang/Object;
.implements Ljava/lang/Runnable;

.method public run()V
    .registers 1
    return-void
.end method
