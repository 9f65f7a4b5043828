import java.io.File;
import java.security.SecureRandom;
import java.util.Random;

[Random]
# A generator gets a recorded seed and is really advanced on replay, because the platform may draw
# from it too, as Collections.shuffle does. Its results are recorded all the same: that covers the
# subclasses that take no seed, and threads that share one.
[created Seeds.random] Random();
[downcall] [live] int Random.nextInt();
[downcall] [live] int Random.nextInt(int);
[downcall] [live] int Random.nextInt(int, int);
[downcall] [live] long Random.nextLong();
[downcall] [live] long Random.nextLong(long);
[downcall] [live] long Random.nextLong(long, long);
[downcall] [live] float Random.nextFloat();
[downcall] [live] double Random.nextDouble();
[downcall] [live] double Random.nextDouble(double);
[downcall] [live] double Random.nextDouble(double, double);
[downcall] [live] double Random.nextGaussian();
[downcall] [live] boolean Random.nextBoolean();
[downcall] [live] void Random.nextBytes([out] byte[]);
[downcall] byte[] SecureRandom.generateSeed(int);
[downcall] static double Math.random();
[downcall] static double StrictMath.random();
[downcall] static java.util.UUID java.util.UUID.randomUUID();
[hook Seeds] static void java.util.Collections.shuffle(java.util.List);
[hook Seeds] static File File.createTempFile(String, String);
[hook Seeds] static File File.createTempFile(String, String, File);
