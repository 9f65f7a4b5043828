package reprise.simulator.natives;

import android.system.OsConstants;
import reprise.simulator.link.Replaces;

/** Gives {@link OsConstants} the values of Linux on ARM, which a phone takes from its C library. */
@Replaces("android.system.OsConstants")
public final class LinuxConstants {
  private static final String VALUES =
      """
      EPERM=1 ENOENT=2 EINTR=4 EIO=5 EBADF=9 EAGAIN=11 ENOMEM=12 EACCES=13 EEXIST=17 EXDEV=18
      ENOTDIR=20 EISDIR=21 EINVAL=22 ENOSPC=28 ESPIPE=29 EPIPE=32 ENOSYS=38 ENOTEMPTY=39 ENODATA=61
      ENOTSUP=95 ECONNRESET=104 ETIMEDOUT=110 ECONNREFUSED=111 F_OK=0 X_OK=1 W_OK=2 R_OK=4
      O_RDONLY=0 O_WRONLY=1 O_RDWR=2 O_ACCMODE=3 O_CREAT=0100 O_EXCL=0200 O_TRUNC=01000
      O_APPEND=02000 O_NONBLOCK=04000 O_CLOEXEC=02000000 SEEK_SET=0 SEEK_CUR=1 SEEK_END=2
      S_IFMT=0170000 S_IFSOCK=0140000 S_IFLNK=0120000 S_IFREG=0100000 S_IFBLK=060000 S_IFDIR=040000
      S_IFCHR=020000 S_IFIFO=010000 S_IRWXU=0700 S_IRUSR=0400 S_IWUSR=0200 S_IXUSR=0100 S_IRWXG=070
      S_IRWXO=07 F_DUPFD=0 F_GETFL=3 F_DUPFD_CLOEXEC=1030 AF_UNIX=1 AF_INET=2 AF_INET6=10
      SOCK_STREAM=1 SOCK_DGRAM=2 SOCK_SEQPACKET=5 SIGQUIT=3 SIGKILL=9 _SC_CLK_TCK=6 _SC_PAGESIZE=39
      _SC_PAGE_SIZE=40 _SC_NPROCESSORS_CONF=96 _SC_NPROCESSORS_ONLN=97
      """;

  private LinuxConstants() {}

  public static void staticInitializer() {
    for (String pair : VALUES.strip().split("\\s+")) {
      String[] parts = pair.split("=");
      try {
        OsConstants.class.getField(parts[0]).setInt(null, Integer.decode(parts[1]));
      } catch (ReflectiveOperationException e) {
        // This API level lacks the constant, or has its value compiled in.
      }
    }
  }
}
