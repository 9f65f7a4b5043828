import android.app.Activity;
import android.app.PendingIntent;
import android.content.BroadcastReceiver;
import android.content.ComponentName;
import android.content.ContentResolver;
import android.content.ContentValues;
import android.content.Context;
import android.content.Intent;
import android.content.IntentFilter;
import android.net.Uri;
import android.os.Bundle;
import android.telephony.SmsManager;

# Launches of activities need no line: they pass through the instrumentation.
[Intent]
[around Intents.created] void Activity.onCreate(Bundle);
[around Intents.arrived] void Activity.onNewIntent(Intent);
[around Intents.result] void Activity.onActivityResult(int, int, Intent);
[hook Intents] ComponentName Context.startService(Intent);
[hook Intents] ComponentName Context.startForegroundService(Intent);
[hook Intents] boolean Context.bindService(Intent, android.content.ServiceConnection, int);
[hook PendingIntents] static * PendingIntent.getActivity(...);
[hook PendingIntents] static * PendingIntent.getActivities(...);
[hook PendingIntents] static * PendingIntent.getBroadcast(...);
[hook PendingIntents] static * PendingIntent.getService(...);
[hook PendingIntents] static * PendingIntent.getForegroundService(...);
[hook PendingIntents] void PendingIntent.send(...);
[hook PendingIntents] void android.content.IntentSender.sendIntent(...);
[hook PendingIntents] void Context.startIntentSender(...);
[hook PendingIntents] void Activity.startIntentSenderForResult(...);
[downcall] [outward] long android.app.DownloadManager.enqueue(...);
[downcall] [outward] int android.app.DownloadManager.remove(...);
[downcall] Uri Activity.getReferrer();
[downcall] String Activity.getCallingPackage();
[downcall] ComponentName Intent.resolveActivity(android.content.pm.PackageManager);
[downcall] [outward] void SmsManager.sendTextMessage(...);
[downcall] [outward] void SmsManager.sendMultipartTextMessage(...);
[downcall] [outward] void SmsManager.sendDataMessage(...);
[downcall] [outward] void SmsManager.sendMultimediaMessage(...);
[downcall] [outward] void android.telecom.TelecomManager.placeCall(Uri, Bundle);

[Broadcast]
[around Broadcasts.receiving] void BroadcastReceiver.onReceive(Context, Intent);
[hook Broadcasts] Intent Context.registerReceiver(...);
[hook Broadcasts] void Context.unregisterReceiver(BroadcastReceiver);
[hook Broadcasts] void Context.sendBroadcast(...);
[hook Broadcasts] void Context.sendOrderedBroadcast(...);
[hook Broadcasts] void Context.sendStickyBroadcast(Intent);

[Content]
[hook Content] * ContentResolver.query(...);
[hook Content] String ContentResolver.getType(Uri);
[hook Content] * ContentResolver.openInputStream(Uri);
[hook Content] * ContentResolver.openOutputStream(...);
[hook Content] * ContentResolver.openFileDescriptor(...);
[hook Content] * ContentResolver.openAssetFileDescriptor(...);
[hook Content] Uri ContentResolver.insert(...);
[hook Content] int ContentResolver.bulkInsert(Uri, ContentValues[]);
[hook Content] int ContentResolver.update(...);
[hook Content] int ContentResolver.delete(...);
[hook Content] * ContentResolver.applyBatch(...);
[downcall] void ContentResolver.takePersistableUriPermission(Uri, int);
[downcall] [outward] void ContentResolver.releasePersistableUriPermission(Uri, int);
