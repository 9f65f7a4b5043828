.class public LBase;
.super Ljava/lang/Object;

.field public value:I

.method public constructor <init>(I)V
    .registers 2
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput p1, p0, LBase;->value:I
    return-void
.end method

.method public toString()Ljava/lang/String;
    .registers 2
    const-string v0, "base"
    return-object v0
.end method
