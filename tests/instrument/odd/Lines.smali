# With no line table, ART reports addresses as lines, and R8's mappings for API 26 count on it.
.class public Lodd/Lines;
.super Ljava/lang/Object;

.method public static main([Ljava/lang/String;)V
    .registers 2
    monitor-enter p0
    monitor-exit p0
    new-instance v0, Ljava/lang/Throwable;
    invoke-direct {v0}, Ljava/lang/Throwable;-><init>()V
    sget-object p0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, p0}, Ljava/lang/Throwable;->printStackTrace(Ljava/io/PrintStream;)V
    return-void
.end method
