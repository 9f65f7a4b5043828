import com.android.tools.smali.baksmali.Adaptors.ClassDefinition;
import com.android.tools.smali.baksmali.BaksmaliOptions;
import com.android.tools.smali.baksmali.formatter.BaksmaliWriter;
import com.android.tools.smali.dexlib2.DexFileFactory;
import com.android.tools.smali.dexlib2.iface.ClassDef;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Compares pairs of DEX files class by class under baksmali, ignoring nop and jumbo differences.
 *
 * <p>It works in memory and in one JVM, since the baksmali command would write 100,000 files.
 */
final class SameSmali {
  private static final Pattern WIDE_FORM = Pattern.compile("(const-string|goto)/(?:jumbo|16|32)");

  private SameSmali() {}

  public static void main(String[] files) throws IOException {
    long same = 0;
    for (int pair = 0; pair < files.length; pair += 2) {
      Map<String, ClassDef> before = classes(files[pair]);
      Map<String, ClassDef> after = classes(files[pair + 1]);
      if (!before.keySet().equals(after.keySet())) {
        throw new AssertionError("the classes differ in " + files[pair + 1]);
      }
      same +=
          before.keySet().parallelStream()
              .filter(it -> same(before.get(it), after.get(it)))
              .count();
    }
    System.out.println(same + " classes are the same");
  }

  private static Map<String, ClassDef> classes(String file) throws IOException {
    Map<String, ClassDef> classes = new HashMap<>();
    DexFileFactory.loadDexFile(file, null)
        .getClasses()
        .forEach(it -> classes.put(it.getType(), it));
    return classes;
  }

  private static boolean same(ClassDef original, ClassDef written) {
    String text = smali(written);
    boolean jumbo = text.contains("const-string/jumbo");
    List<String> before = lines(smali(original), jumbo);
    List<String> after = lines(text, jumbo);
    int line = 0;
    while (line < before.size()
        && line < after.size()
        && before.get(line).equals(after.get(line))) {
      line++;
    }
    if (line < before.size() || line < after.size()) {
      System.out.println(
          original.getType() + around(before, line) + " became " + around(after, line));
      return false;
    }
    return true;
  }

  private static List<String> around(List<String> lines, int line) {
    return lines.subList(Math.max(0, line - 4), Math.min(lines.size(), line + 4));
  }

  private static String smali(ClassDef definition) {
    BaksmaliOptions options = new BaksmaliOptions();
    options.sequentialLabels = true;
    options.accessorComments = false;
    StringWriter text = new StringWriter();
    try (BaksmaliWriter writer = new BaksmaliWriter(text)) {
      new ClassDefinition(options, definition).writeTo(writer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** A jumbo string is longer, so a goto over it may have to be wider too. */
  private static List<String> lines(String smali, boolean jumbo) {
    return (jumbo ? WIDE_FORM.matcher(smali).replaceAll("$1") : smali)
        .lines()
        .filter(line -> !line.isEmpty() && !line.equals("    nop"))
        .toList();
  }
}
