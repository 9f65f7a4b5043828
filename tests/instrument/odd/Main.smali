# A class with no constructor, as R8 leaves it.
.class public Lodd/Main;
.super Ljava/lang/Object;
.implements Lodd/Job;

.field private volatile next:Lodd/Main;

# The two objects change places, and their constructor calls come before them in the code.
# Only the second call initialises a Runnable.
.method public static main([Ljava/lang/String;)V
    .registers 301
    goto :allocate
    :initialise
    invoke-direct {v0}, Ljava/lang/Object;-><init>()V
    invoke-direct/range {v299 .. v299}, Ljava/lang/Object;-><init>()V
    invoke-interface/range {v299 .. v299}, Ljava/lang/Runnable;->run()V

    # Registers that no short instruction can name, and a read that overwrites its own object.
    move-object/from16 v200, v299
    monitor-enter v200
    monitor-exit v200
    move-object/from16 v1, v299
    iget-object v1, v1, Lodd/Main;->next:Lodd/Main;
    return-void

    :allocate
    new-instance v0, Lodd/Main;
    new-instance v1, Ljava/lang/Object;
    move-object/16 v299, v0
    move-object v0, v1
    goto :initialise
.end method

.method private static handle()Ljava/lang/Object;
    .registers 1
    const-method-handle v0, invoke-static@Ljava/lang/Thread;->sleep(J)V
    return-object v0
.end method

# An initialiser with no register to spare, which loops back to its first instruction.
.method static constructor <clinit>()V
    .registers 1
    :again
    invoke-static {}, Lodd/Main;->countDown()Z
    move-result v0
    if-nez v0, :again
    return-void
.end method

.field private static left:I = 2

.method private static countDown()Z
    .registers 1
    sget v0, Lodd/Main;->left:I
    add-int/lit8 v0, v0, -1
    sput v0, Lodd/Main;->left:I
    return v0
.end method
