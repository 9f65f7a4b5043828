import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

# Monitors and volatile fields are instructions rather than calls, and are always ordered.
[Synchronisation]
[hook Locks.waitOn] void Object.wait();
[hook Locks.waitOn] void Object.wait(long);
[hook Locks.waitOn] void Object.wait(long, int);

[hook Locks] void Lock.lock();
[hook Locks] void Lock.lockInterruptibly();
[hook Locks] boolean Lock.tryLock();
[hook Locks] boolean Lock.tryLock(long, TimeUnit);
[hook Locks] Condition Lock.newCondition();
[hook Locks] Lock ReadWriteLock.readLock();
[hook Locks] Lock ReadWriteLock.writeLock();
[hook Locks] ReentrantReadWriteLock.ReadLock ReentrantReadWriteLock.readLock();
[hook Locks] ReentrantReadWriteLock.WriteLock ReentrantReadWriteLock.writeLock();
[downcall] boolean java.util.concurrent.locks.ReentrantLock.isLocked();
[hook Locks] void Condition.await();
[hook Locks] void Condition.awaitUninterruptibly();
[hook Locks] boolean Condition.await(long, TimeUnit);
[hook Locks] long Condition.awaitNanos(long);

[hook Waits] void CountDownLatch.await();
[hook Waits] boolean CountDownLatch.await(long, TimeUnit);
[ordered] void CountDownLatch.countDown();
[ordered] long CountDownLatch.getCount();
[hook Waits] int java.util.concurrent.CyclicBarrier.await();
[hook Waits] void Semaphore.acquire();
[hook Waits] void Semaphore.acquire(int);
[hook Waits] void Semaphore.acquireUninterruptibly();
[hook Waits] boolean Semaphore.tryAcquire();
[hook Waits] boolean Semaphore.tryAcquire(long, TimeUnit);
[downcall] int Semaphore.availablePermits();
[hook Waits] void android.os.ConditionVariable.block();
[hook Waits] boolean android.os.ConditionVariable.block(long);

[hook Queues] Object BlockingQueue.take();
[hook Queues] Object BlockingQueue.poll(long, TimeUnit);
[hook Queues] void BlockingQueue.put(Object);
[hook Queues] boolean BlockingQueue.offer(Object, long, TimeUnit);

[ordered] * java.util.concurrent.atomic.AtomicBoolean.*(...);
[ordered] * java.util.concurrent.atomic.AtomicInteger.*(...);
[ordered] * java.util.concurrent.atomic.AtomicLong.*(...);
[ordered] * java.util.concurrent.atomic.AtomicReference.*(...);
[ordered] * java.util.concurrent.atomic.AtomicIntegerArray.*(...);
[ordered] * java.util.concurrent.atomic.AtomicLongArray.*(...);
[ordered] * java.util.concurrent.atomic.AtomicReferenceArray.*(...);
[ordered] * java.util.concurrent.atomic.AtomicMarkableReference.*(...);
[ordered] * java.util.concurrent.atomic.AtomicStampedReference.*(...);

# An updater's first argument is the object whose field it updates.
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.get(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.set(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.lazySet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.compareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.weakCompareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.getAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.getAndIncrement(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.getAndDecrement(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.getAndAdd(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.incrementAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.decrementAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicIntegerFieldUpdater.addAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.get(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.set(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.lazySet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.compareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.weakCompareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.getAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.getAndIncrement(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.getAndDecrement(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.getAndAdd(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.incrementAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.decrementAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicLongFieldUpdater.addAndGet(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.get(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.set(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.lazySet(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.compareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.weakCompareAndSet(...);
[ordered first] * java.util.concurrent.atomic.AtomicReferenceFieldUpdater.getAndSet(...);
[ordered first] * sun.misc.Unsafe.compareAndSwapInt(...);
[ordered first] * sun.misc.Unsafe.compareAndSwapLong(...);
[ordered first] * sun.misc.Unsafe.compareAndSwapObject(...);
[ordered first] * sun.misc.Unsafe.getIntVolatile(...);
[ordered first] * sun.misc.Unsafe.getLongVolatile(...);
[ordered first] * sun.misc.Unsafe.getObjectVolatile(...);
[ordered first] * sun.misc.Unsafe.putIntVolatile(...);
[ordered first] * sun.misc.Unsafe.putLongVolatile(...);
[ordered first] * sun.misc.Unsafe.putObjectVolatile(...);
[ordered first] * sun.misc.Unsafe.putOrderedInt(...);
[ordered first] * sun.misc.Unsafe.putOrderedLong(...);
[ordered first] * sun.misc.Unsafe.putOrderedObject(...);
[ordered first] * sun.misc.Unsafe.getAndAddInt(...);
[ordered first] * sun.misc.Unsafe.getAndAddLong(...);
[ordered first] * sun.misc.Unsafe.getAndSetInt(...);
[ordered first] * sun.misc.Unsafe.getAndSetLong(...);
[ordered first] * sun.misc.Unsafe.getAndSetObject(...);

[hook SharedIterator] java.util.Iterator java.util.concurrent.ConcurrentLinkedQueue.iterator();
[hook SharedIterator] java.util.Iterator java.util.concurrent.ConcurrentLinkedDeque.iterator();
[ordered] * java.util.concurrent.ConcurrentHashMap.*(...);
[ordered] * java.util.concurrent.ConcurrentLinkedQueue.*(...);
[ordered] * java.util.concurrent.ConcurrentLinkedDeque.*(...);
[ordered] * java.util.concurrent.ConcurrentSkipListMap.*(...);
[ordered] * java.util.concurrent.ConcurrentSkipListSet.*(...);
[ordered] * java.util.concurrent.CopyOnWriteArrayList.*(...);
[ordered] * java.util.concurrent.CopyOnWriteArraySet.*(...);
[ordered] * java.util.Vector.*(...);
[ordered] * java.util.Hashtable.*(...);

# The order of a hash table decides the order of whatever is done for each of its keys.
[hook Identities] static int System.identityHashCode(Object);
[hook SteadyIterator] java.util.Iterator java.util.Set.iterator();
[hook SteadyIterator] java.util.Iterator java.util.HashSet.iterator();

# Behind an interface, only a collection that is made for sharing is ordered.
[ordered if Orders.isShared] * java.util.Map.*(...);
[ordered if Orders.isShared] * java.util.List.*(...);
[ordered if Orders.isShared] * java.util.Set.*(...);
[ordered if Orders.isShared] * java.util.Queue.*(...);
[ordered if Orders.isShared] * java.util.Deque.*(...);
[ordered if Orders.isShared] * java.util.Collection.*(...);
[ordered if Orders.isShared] * java.util.concurrent.ConcurrentMap.*(...);

# A blocking queue's calls that do not block.
[ordered if Orders.isShared] boolean BlockingQueue.offer(Object);
[ordered if Orders.isShared] boolean BlockingQueue.add(Object);
[ordered if Orders.isShared] Object BlockingQueue.poll();
[ordered if Orders.isShared] Object BlockingQueue.peek();
[ordered if Orders.isShared] boolean BlockingQueue.remove(Object);
[ordered if Orders.isShared] int BlockingQueue.size();
[ordered if Orders.isShared] boolean BlockingQueue.isEmpty();
[ordered if Orders.isShared] void BlockingQueue.clear();
[ordered if Orders.isShared] int BlockingQueue.drainTo(java.util.Collection);

# These executors read their state outside its lock on purpose, and then take the lock or not.
[volatile] androidx.camera.core.impl.utils.executor.SequentialExecutor.mWorkerRunningState;
[volatile] com.google.common.util.concurrent.SequentialExecutor.workerRunningState;
