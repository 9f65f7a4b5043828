import android.accounts.Account;
import android.accounts.AccountManager;
import android.hardware.biometrics.BiometricPrompt;
import android.hardware.fingerprint.FingerprintManager;
import java.security.Signature;
import javax.crypto.Cipher;
import javax.crypto.Mac;

# These do nothing for another provider, or for a key that is not the Keystore's.
[Keystore]
[hook KeyStores.store] static * java.security.KeyStore.getInstance(String);
[hook KeyStores.store] static * java.security.KeyStore.getInstance(String, String);
[hook KeyStores.keys] static * javax.crypto.KeyGenerator.getInstance(String, String);
[hook KeyStores.keys] static * javax.crypto.KeyGenerator.getInstance(String, java.security.Provider);
[hook KeyStores.pairs] static * java.security.KeyPairGenerator.getInstance(String, String);
[hook KeyStores.pairs] static * java.security.KeyPairGenerator.getInstance(String, java.security.Provider);
[hook Ciphers] void Cipher.init(...);
[hook Ciphers] void Cipher.updateAAD(...);
[hook Ciphers] * Cipher.update(...);
[hook Ciphers] * Cipher.doFinal(...);
[hook Ciphers] byte[] Cipher.getIV();
[hook Ciphers] * Cipher.getParameters();
[hook Ciphers] int Cipher.getOutputSize(int);
[hook Ciphers] void Mac.init(java.security.Key);
[hook Ciphers] void Mac.update(byte[]);
[hook Ciphers] void Mac.update(byte[], int, int);
[hook Ciphers] byte[] Mac.doFinal(...);
[hook Ciphers] void Signature.initSign(java.security.PrivateKey);
[hook Ciphers] void Signature.initVerify(java.security.PublicKey);
[hook Ciphers] void Signature.update(byte[]);
[hook Ciphers] void Signature.update(byte[], int, int);
[hook Ciphers] byte[] Signature.sign();

[Account]
[downcall] Account[] AccountManager.getAccounts();
[downcall] Account[] AccountManager.getAccountsByType(String);
[downcall] String AccountManager.getUserData(Account, String);
[downcall] [outward] boolean AccountManager.addAccountExplicitly(...);
[downcall] [outward] boolean AccountManager.removeAccountExplicitly(Account);
[downcall] [outward] void AccountManager.setUserData(Account, String, String);
[downcall] [outward] void AccountManager.setPassword(Account, String);
[downcall] [outward] void AccountManager.clearPassword(Account);
[downcall] [outward] void AccountManager.setAuthToken(Account, String, String);
[downcall] [outward] void AccountManager.invalidateAuthToken(String, String);
[hook AccountTokens] * AccountManager.getAuthToken(...);

# Every string that a call in this channel returns is a secret. A user's spec may add to it.
[Credential]
[downcall] [outward] String AccountManager.getPassword(Account);
[downcall] [outward] String AccountManager.peekAuthToken(Account, String);
[downcall] [outward] String AccountManager.blockingGetAuthToken(Account, String, boolean);

[Biometrics]
[downcall] int android.hardware.biometrics.BiometricManager.canAuthenticate(...);
[downcall] boolean FingerprintManager.isHardwareDetected();
[downcall] boolean FingerprintManager.hasEnrolledFingerprints();
[downcall] boolean android.app.KeyguardManager.isDeviceSecure();
[downcall] boolean android.app.KeyguardManager.isKeyguardSecure();
[hook Biometrics.Prompt] void BiometricPrompt.authenticate(...);
[hook Biometrics.Fingerprint] void FingerprintManager.authenticate(...);
