package reprise.simulator.system;

import android.accounts.Account;
import android.accounts.AccountManager;
import android.accounts.IAccountManagerResponse;
import android.os.Bundle;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import reprise.simulator.link.Members;

/**
 * The accounts that the app adds itself. No authenticator is run, so a token is one that it set.
 */
final class Accounts {
  private static final String PASSWORD = "password";

  private final Map<Account, Map<String, String>> accounts = new LinkedHashMap<>();
  private final Client client;

  Accounts(Client client) {
    this.client = client;
  }

  private Map<String, String> of(Account account) {
    return accounts.getOrDefault(account, new HashMap<>());
  }

  public Account[] getAccounts(String type) {
    return accounts.keySet().stream()
        .filter(account -> type == null || account.type.equals(type))
        .toArray(Account[]::new);
  }

  public boolean addAccountExplicitly(Account account, String password, Bundle data) {
    if (accounts.putIfAbsent(account, new HashMap<>()) != null) {
      return false;
    }
    setPassword(account, password);
    if (data != null) {
      data.keySet().forEach(key -> setUserData(account, key, data.getString(key)));
    }
    return true;
  }

  public boolean removeAccountExplicitly(Account account) {
    return accounts.remove(account) != null;
  }

  public String getPassword(Account account) {
    return of(account).get(PASSWORD);
  }

  public void setPassword(Account account, String password) {
    of(account).put(PASSWORD, password);
  }

  public void clearPassword(Account account) {
    setPassword(account, null);
  }

  public String getUserData(Account account, String key) {
    return of(account).get("data " + key);
  }

  public void setUserData(Account account, String key, String value) {
    of(account).put("data " + key, value);
  }

  public String peekAuthToken(Account account, String type) {
    return of(account).get("token " + type);
  }

  public void setAuthToken(Account account, String type, String token) {
    of(account).put("token " + type, token);
  }

  public void invalidateAuthToken(String accountType, String token) {
    for (Account account : getAccounts(accountType)) {
      of(account)
          .entrySet()
          .removeIf(it -> it.getKey().startsWith("token ") && token.equals(it.getValue()));
    }
  }

  public void getAuthToken(IAccountManagerResponse response, Account account, String type) {
    Bundle result = new Bundle();
    result.putString(AccountManager.KEY_ACCOUNT_NAME, account.name);
    result.putString(AccountManager.KEY_ACCOUNT_TYPE, account.type);
    result.putString(AccountManager.KEY_AUTHTOKEN, peekAuthToken(account, type));
    client.send(() -> Members.call(response, "onResult", result));
  }
}
