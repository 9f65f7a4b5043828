# How Kotlin lets a class reach an interface's default method, past any override.
.class public abstract interface LDefaults;
.super Ljava/lang/Object;

.method public name()Ljava/lang/String;
    .registers 2
    const-string v0, "default"
    return-object v0
.end method

.method public static synthetic own(LDefaults;)Ljava/lang/String;
    .registers 1
    invoke-super {p0}, LDefaults;->name()Ljava/lang/String;
    move-result-object p0
    return-object p0
.end method
