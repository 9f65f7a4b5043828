# Code that ART accepts but javac cannot lead to, and the opcodes that D8 never picks.
.class public LOdd;
.super LBase;

.field static type:Ljava/lang/Class; = [J

.method static show(Ljava/lang/Object;)V
    .registers 2
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, p0}, Ljava/io/PrintStream;->println(Ljava/lang/Object;)V
    return-void
.end method

.method static show(IFLjava/lang/Object;JD)V
    .registers 8
    sget-object v0, Ljava/lang/System;->out:Ljava/io/PrintStream;
    invoke-virtual {v0, p0}, Ljava/io/PrintStream;->println(I)V
    invoke-virtual {v0, p1}, Ljava/io/PrintStream;->println(F)V
    invoke-virtual {v0, p2}, Ljava/io/PrintStream;->println(Ljava/lang/Object;)V
    invoke-virtual {v0, p3, p4}, Ljava/io/PrintStream;->println(J)V
    invoke-virtual {v0, p5, p6}, Ljava/io/PrintStream;->println(D)V
    return-void
.end method

# One constant is read as every kind that it can be, through the widest moves.
.method static sharedConstants()V
    .registers 310
    const/4 v0, 0
    move/16 v300, v0
    move-object/16 v301, v300
    move/16 v302, v301
    const-wide/high16 v0, 0x4004000000000000L
    move-wide/16 v303, v0
    move-wide/16 v305, v303
    nop
    goto/32 :call
    :call
    invoke-static/range {v300 .. v306}, LOdd;->show(IFLjava/lang/Object;JD)V
    return-void
.end method

# v0 is briefly a number, but is a reference wherever the handler can be reached from.
.method static reusedInTry()V
    .registers 4
    const-string/jumbo v0, "kept"
    :start
    invoke-static {}, Ljava/lang/System;->gc()V
    move-object v1, v0
    const v0, 0x12345678
    const-wide v2, 0x123456789abL
    add-int/2addr v0, v0
    move-object v0, v1
    const/4 v1, 0
    aget v1, v1, v1
    neg-float v1, v1
    :end
    .catch Ljava/lang/NullPointerException; {:start .. :end} :handler
    :handler
    invoke-static {}, Ljava/lang/System;->gc()V
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    return-void
.end method

.method static shortArrayIsUntouched()V
    .registers 2
    const/4 v0, 2
    new-array v0, v0, [F
    :start
    fill-array-data v0, :data
    :end
    .catch Ljava/lang/ArrayIndexOutOfBoundsException; {:start .. :end} :handler
    return-void
    :handler
    invoke-static {v0}, Ljava/util/Arrays;->toString([F)Ljava/lang/String;
    move-result-object v0
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    return-void
    :data
    .array-data 4
        1.0f 2.0f 3.0f
    .end array-data
.end method

# R8 inlines constructors, and removes those that only forward.
.method static constructors()V
    .registers 2
    new-instance v0, LOdd;
    invoke-direct {v0}, Ljava/lang/Object;-><init>()V
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    new-instance v0, LOdd;
    const/4 v1, 7
    invoke-direct {v0, v1}, LOdd;-><init>(I)V
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    new-instance v0, Ljava/io/StringReader;
    const-string v1, "not the stub"
    invoke-direct {v0, v1}, Ljava/io/StringReader;-><init>(Ljava/lang/String;)V
    return-void
.end method

.method public toString()Ljava/lang/String;
    .registers 3
    invoke-super {p0}, LOdd;->toString()Ljava/lang/String;
    move-result-object v0
    iget v1, p0, LOdd;->value:I
    invoke-static {v1}, Ljava/lang/String;->valueOf(I)Ljava/lang/String;
    move-result-object v1
    invoke-virtual {v0, v1}, Ljava/lang/String;->concat(Ljava/lang/String;)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method static link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;J)Ljava/lang/invoke/CallSite;
    .registers 7
    invoke-static {p3, p4}, Ljava/lang/Long;->valueOf(J)Ljava/lang/Long;
    move-result-object v0
    invoke-static {v0}, LOdd;->show(Ljava/lang/Object;)V
    const-class v0, LOdd;
    invoke-virtual {p0, v0, p1, p2}, Ljava/lang/invoke/MethodHandles$Lookup;->findStatic(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;
    move-result-object v0
    new-instance v1, Ljava/lang/invoke/ConstantCallSite;
    invoke-direct {v1, v0}, Ljava/lang/invoke/ConstantCallSite;-><init>(Ljava/lang/invoke/MethodHandle;)V
    return-object v1
.end method

.method static handles()V
    .registers 2
    const-method-handle v0, invoke-static@LOdd;->show(Ljava/lang/Object;)V
    const-method-type v1, (IJ)[D
    invoke-polymorphic {v0, v1}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (Ljava/lang/Object;)V
    const-method-handle v1, static-get@LOdd;->type:Ljava/lang/Class;
    invoke-polymorphic/range {v1 .. v1}, Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, ()Ljava/lang/Class;
    move-result-object v1
    invoke-custom {v1}, call_site_0("show", (Ljava/lang/Object;)V, 5L)@LOdd;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;J)Ljava/lang/invoke/CallSite;
    invoke-custom/range {v1 .. v1}, call_site_1("show", (Ljava/lang/Object;)V, -6L)@LOdd;->link(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;J)Ljava/lang/invoke/CallSite;
    return-void
.end method

.method public static main([Ljava/lang/String;)V
    .registers 1
    invoke-static {}, LOdd;->sharedConstants()V
    invoke-static {}, LPlain;->showDefault()V
    invoke-static {}, LOdd;->reusedInTry()V
    invoke-static {}, LOdd;->shortArrayIsUntouched()V
    invoke-static {}, LOdd;->constructors()V
    invoke-static {}, LOdd;->handles()V
    return-void
.end method
