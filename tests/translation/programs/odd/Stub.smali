# What R8 adds for a platform class that old devices lack. The platform's own class hides it.
.class public synthetic Ljava/io/StringReader;
.super Ljava/io/Reader;

.method static constructor <clinit>()V
    .registers 1
    const/4 v0, 0
    throw v0
.end method
