.class public LPlain;
.super Ljava/lang/Object;
.implements LDefaults;

.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    return-void
.end method

.method static showDefault()V
    .registers 1
    new-instance v0, LPlain;
    invoke-direct {v0}, LPlain;-><init>()V
    invoke-static {v0}, LDefaults;->own(LDefaults;)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    return-void
.end method
