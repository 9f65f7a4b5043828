import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.codehaus.mojo.animal_sniffer.Clazz;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;

/**
 * Usage: ApiLevels FOLDER. Says which of the platforms in the folder have each class or member.
 *
 * <p>{@code framework-N.jar} is Android's own code, hidden members included, and {@code
 * sdk-N.signature} the public API with {@code java.*}. Each line of the input is a class's internal
 * name, alone or with a member after a space, and gets a line of the platforms that have it:
 *
 * <ul>
 *   <li>{@code name(I)V} or {@code name#I}: a method or a field, as the linker finds it;
 *   <li>{@code name}: a field of any type;
 *   <li>{@code name/2}: the one method with so many parameters that the class itself declares;
 *   <li>{@code name=7}: a constant with that value.
 * </ul>
 */
final class ApiLevels {
  private record Found(List<String> supertypes, List<String> members) {}

  private interface Platform {
    Found find(String name) throws IOException;
  }

  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    Map<String, Platform> platforms = new TreeMap<>();
    try (var files = Files.newDirectoryStream(Path.of(arguments[0]), "{framework,sdk}-*")) {
      for (Path file : files) {
        String[] name = file.getFileName().toString().split("\\.");
        platforms.put(name[0], name[1].equals("jar") ? jar(file) : signatures(file));
      }
    }
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      String[] query = (line + " ").split(" ", -1);
      List<String> having = new ArrayList<>();
      for (Map.Entry<String, Platform> platform : platforms.entrySet()) {
        if (has(platform.getValue(), query[0], query[1])) {
          having.add(platform.getKey());
        }
      }
      System.out.println(String.join(" ", having));
    }
  }

  private static boolean has(Platform platform, String owner, String member) throws IOException {
    Found found = platform.find(owner);
    if (found == null || member.isEmpty()) {
      return found != null;
    }
    long count = found.members.stream().filter(member::equals).count();
    if (member.matches("[^(#]*/\\d+") || member.startsWith("<init>")) {
      return count == 1;
    }
    for (String supertype : found.supertypes) {
      count += supertype != null && has(platform, supertype, member) ? 1 : 0;
    }
    return count > 0;
  }

  private static Platform jar(Path file) throws IOException {
    ZipFile jar = new ZipFile(file.toFile());
    Map<String, Found> known = new HashMap<>();
    return name -> {
      ZipEntry entry = jar.getEntry(name + ".class");
      if (entry != null && !known.containsKey(name)) {
        ClassNode type = new ClassNode();
        new ClassReader(jar.getInputStream(entry)).accept(type, ClassReader.SKIP_CODE);
        Found found = new Found(new ArrayList<>(type.interfaces), new ArrayList<>());
        found.supertypes.add(type.superName);
        for (var field : type.fields) {
          found.members.add(field.name);
          found.members.add(field.name + "#" + field.desc);
          found.members.add(field.name + "=" + field.value);
        }
        for (var method : type.methods) {
          found.members.add(method.name + method.desc);
          found.members.add(method.name + "/" + Type.getArgumentCount(method.desc));
        }
        known.put(name, found);
      }
      return known.get(name);
    };
  }

  private static Platform signatures(Path file) throws IOException, ClassNotFoundException {
    Map<String, Found> known = new HashMap<>();
    try (var in = new ObjectInputStream(new GZIPInputStream(Files.newInputStream(file)))) {
      for (Clazz type; (type = (Clazz) in.readObject()) != null; ) {
        String[] interfaces = type.getSuperInterfaces();
        List<String> supertypes = new ArrayList<>();
        supertypes.addAll(interfaces == null ? List.of() : List.of(interfaces));
        supertypes.add(type.getSuperClass());
        known.put(type.getName(), new Found(supertypes, new ArrayList<>(type.getSignatures())));
      }
    }
    return known::get;
  }
}
