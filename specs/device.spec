import android.content.ClipboardManager;
import android.content.Context;
import android.database.sqlite.SQLiteDatabase;
import android.database.sqlite.SQLiteOpenHelper;
import android.graphics.BitmapFactory;
import android.net.ConnectivityManager;
import android.net.Network;
import android.os.BatteryManager;
import android.os.PowerManager;
import android.provider.Settings;
import android.telephony.TelephonyManager;
import java.io.File;
import java.nio.file.Files;

# The locale and the time zone need no line: a replay makes the recorded ones its defaults.

[Connectivity]
[downcall] * ConnectivityManager.getActiveNetworkInfo();
[downcall] * ConnectivityManager.getNetworkInfo(...);
[downcall] * ConnectivityManager.getAllNetworkInfo();
[downcall] Network ConnectivityManager.getActiveNetwork();
[downcall] Network[] ConnectivityManager.getAllNetworks();
[downcall] * ConnectivityManager.getNetworkCapabilities(Network);
[downcall] * ConnectivityManager.getLinkProperties(Network);
[downcall] boolean ConnectivityManager.isActiveNetworkMetered();
[downcall] int ConnectivityManager.getRestrictBackgroundStatus();
[downcall] boolean android.net.wifi.WifiManager.isWifiEnabled();
[downcall] int android.net.wifi.WifiManager.getWifiState();
[downcall] void ConnectivityManager.registerDefaultNetworkCallback(...);
[downcall] void ConnectivityManager.registerNetworkCallback(...);
[downcall] void ConnectivityManager.requestNetwork(...);
[downcall] void ConnectivityManager.unregisterNetworkCallback(...);
[upcall] void ConnectivityManager.NetworkCallback.onAvailable(Network);
[upcall] void ConnectivityManager.NetworkCallback.onLosing(Network, int);
[upcall] void ConnectivityManager.NetworkCallback.onLost(Network);
[upcall] void ConnectivityManager.NetworkCallback.onUnavailable();
[upcall] void ConnectivityManager.NetworkCallback.onCapabilitiesChanged(Network, android.net.NetworkCapabilities);
[upcall] void ConnectivityManager.NetworkCallback.onLinkPropertiesChanged(Network, android.net.LinkProperties);
[upcall] void ConnectivityManager.NetworkCallback.onBlockedStatusChanged(Network, boolean);

# The level also comes as a sticky broadcast.
[Battery]
[downcall] int BatteryManager.getIntProperty(int);
[downcall] long BatteryManager.getLongProperty(int);
[downcall] boolean BatteryManager.isCharging();
[downcall] boolean PowerManager.isPowerSaveMode();
[downcall] boolean PowerManager.isDeviceIdleMode();
[downcall] boolean PowerManager.isInteractive();
[downcall] boolean PowerManager.isIgnoringBatteryOptimizations(String);

[Permission]
[downcall] int Context.checkPermission(String, int, int);
[downcall] int Context.checkSelfPermission(String);
[downcall] int Context.checkCallingOrSelfPermission(String);
[downcall] int android.content.pm.PackageManager.checkPermission(String, String);
[downcall] boolean android.app.Activity.shouldShowRequestPermissionRationale(String);
[downcall] boolean android.app.NotificationManager.areNotificationsEnabled();
[downcall] static boolean Settings.canDrawOverlays(Context);
[around Intents.permitted] void android.app.Activity.onRequestPermissionsResult(int, String[], int[]);

[Clipboard]
[downcall] android.content.ClipData ClipboardManager.getPrimaryClip();
[downcall] boolean ClipboardManager.hasPrimaryClip();
[downcall] * android.text.ClipboardManager.getText();
[downcall] boolean android.text.ClipboardManager.hasText();
[downcall] void ClipboardManager.addPrimaryClipChangedListener(...);
[downcall] void ClipboardManager.removePrimaryClipChangedListener(...);
[upcall] void ClipboardManager.OnPrimaryClipChangedListener.onPrimaryClipChanged();

[Identity]
[downcall] static String Settings.Secure.getString(android.content.ContentResolver, String);
[downcall] static String android.os.Build.getSerial();
[downcall] String TelephonyManager.getDeviceId(...);
[downcall] String TelephonyManager.getImei(...);
[downcall] String TelephonyManager.getSubscriberId();
[downcall] String TelephonyManager.getSimSerialNumber();
[downcall] String TelephonyManager.getLine1Number();
[downcall] String TelephonyManager.getSimCountryIso();
[downcall] String TelephonyManager.getNetworkCountryIso();
[downcall] String TelephonyManager.getNetworkOperatorName();
[downcall] String android.net.wifi.WifiInfo.getMacAddress();
[downcall] String android.net.wifi.WifiInfo.getSSID();

# These do nothing for a file outside shared storage.
[Storage]
[instead SharedFiles.Input] java.io.FileInputStream;
[instead SharedFiles.Reader] java.io.FileReader;
[instead SharedFiles.RandomAccess] java.io.RandomAccessFile;
[hook SharedFiles] static * BitmapFactory.decodeFile(...);
[hook SharedFiles] boolean File.exists();
[hook SharedFiles] boolean File.isFile();
[hook SharedFiles] boolean File.isDirectory();
[hook SharedFiles] boolean File.canRead();
[hook SharedFiles] long File.length();
[hook SharedFiles] String[] File.list(...);
[hook SharedFiles] File[] File.listFiles(...);
[instead SharedWrites.Output] java.io.FileOutputStream;
[instead SharedWrites.Writer] java.io.FileWriter;
[instead SharedWrites.TextPrinter] java.io.PrintWriter;
[instead SharedWrites.BytePrinter] java.io.PrintStream;
[hook SharedWrites] * File.delete(...);
[hook SharedWrites] * File.deleteOnExit(...);
[hook SharedWrites] * File.mkdir(...);
[hook SharedWrites] * File.mkdirs(...);
[hook SharedWrites] * File.createNewFile(...);
[hook SharedWrites] * File.renameTo(...);
[hook SharedWrites] * File.setLastModified(...);
[hook SharedPaths] static * Files.write(...);
[hook SharedPaths] static * Files.newOutputStream(...);
[hook SharedPaths] static * Files.newBufferedWriter(...);
[hook SharedPaths] static * Files.newByteChannel(...);
[hook SharedPaths] static * Files.createFile(...);
[hook SharedPaths] static * Files.createDirectory(...);
[hook SharedPaths] static * Files.createDirectories(...);
[hook SharedPaths] static * Files.delete(...);
[hook SharedPaths] static * Files.deleteIfExists(...);
[hook SharedPaths] static * Files.move(...);
[hook SharedPaths] static * Files.copy(...);
[hook SharedPaths] static * Files.readAllBytes(...);
[hook SharedPaths] static * Files.readAllLines(...);
[hook SharedPaths] static * Files.newInputStream(...);
[hook SharedPaths] static * Files.newBufferedReader(...);
[hook SharedPaths] static * java.nio.channels.FileChannel.open(...);
[hook SharedOpens] static * SQLiteDatabase.openDatabase(...);
[hook SharedOpens] static * SQLiteDatabase.openOrCreateDatabase(...);
[hook SharedOpens] static boolean SQLiteDatabase.deleteDatabase(File);
[hook SharedOpens] * Context.openOrCreateDatabase(...);
[hook SharedOpens] boolean Context.deleteDatabase(String);
[hook SharedOpens] * SQLiteOpenHelper.getWritableDatabase();
[hook SharedOpens] * SQLiteOpenHelper.getReadableDatabase();
[hook SharedOpens] static * android.os.ParcelFileDescriptor.open(File, int);
[hook SharedOpens] void android.media.MediaRecorder.setOutputFile(String);
[hook SharedOpens] void android.media.MediaRecorder.setOutputFile(File);
[hook Loan] boolean android.app.ActivityManager.clearApplicationUserData();
[downcall] static String android.os.Environment.getExternalStorageState(...);
