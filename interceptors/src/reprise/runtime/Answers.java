package reprise.runtime;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records what the world outside answers to a question, such as "resolve example.org".
 *
 * <p>An answer is a value that also carries its question. So when another build or schedule asks
 * from another task, the answer is still found: by the question, and how often it has been put.
 */
final class Answers {
  static final int SITE = 2;

  /** The real call. It returns a value, as a log can hold it. */
  interface Source {
    Object get() throws Exception;
  }

  /** A real call with no result. */
  interface Effect {
    void run() throws Exception;
  }

  static final Source NOTHING = () -> null;

  private static final String THREW = "threw";
  private static final Map<String, Integer> ASKED = new HashMap<>();
  private static Map<String, List<Struct>> byQuestion;

  private Answers() {}

  static Source of(Effect effect) {
    return () -> {
      effect.run();
      return null;
    };
  }

  /** For a question that may be put to the device itself if the plan has no answer. */
  static Object ask(String question, Source live) {
    return ask(question, live, live);
  }

  /**
   * Returns the answer, or throws the exception that came instead, checked or not.
   *
   * @param live answers in a run that does not follow values
   * @param missing answers where the plan does not
   */
  static Object ask(String question, Source live, Source missing) {
    return answer(question, false, live, missing);
  }

  /** As {@link #ask}, for a call that may block. */
  static Object await(String question, Source live, Source missing) {
    return answer(question, true, live, missing);
  }

  private static Object answer(String question, boolean blocks, Source live, Source missing) {
    Source source = Session.mode.followsValues() ? missing : live;
    Task task = Strand.observed();
    if (task == null) {
      return unrecorded(source);
    }
    int ordinal = task.nextOrdinal(SITE);
    Source obtain =
        () -> {
          Struct known = Session.mode.followsValues() ? find(task, ordinal, question) : null;
          return known != null
              ? known
              : attempt(new Struct("answer").with("question", question), source);
        };
    Struct answer = (Struct) (blocks ? blocking(obtain) : run(obtain));
    Log.value(task, SITE, ordinal, answer);
    return result(answer);
  }

  private static Struct find(Task task, int ordinal, String question) {
    Struct other = next(question);
    Object recorded = Values.recorded(task, SITE, ordinal);
    if (recorded instanceof Struct && question.equals(((Struct) recorded).get("question"))) {
      return (Struct) recorded;
    }
    if (Session.isStrict() && task.kind != Kind.STRAY) {
      String asked = Requests.withoutQuery(question);
      Session.deviate(Deviation.MISSING_VALUE, task.id, "the trace has no answer to: " + asked);
    }
    return other;
  }

  /** The recorded answers to a question in their order, and then the last of them again. */
  private static synchronized Struct next(String question) {
    if (byQuestion == null) {
      byQuestion = new HashMap<>();
      for (Struct answer : Session.plan.valuesAt(SITE)) {
        if (!byQuestion.containsKey(answer.text("question"))) {
          byQuestion.put(answer.text("question"), new ArrayList<>());
        }
        byQuestion.get(answer.text("question")).add(answer);
      }
    }
    List<Struct> answers = byQuestion.get(question);
    if (answers == null) {
      return null;
    }
    int asked = ASKED.containsKey(question) ? ASKED.get(question) : 0;
    ASKED.put(question, asked + 1);
    return answers.get(Math.min(asked, answers.size() - 1));
  }

  /** Makes a real call, and adds what came of it to a struct. */
  static Struct attempt(Struct outcome, Source source) {
    try {
      return outcome.with("value", unrecorded(source));
    } catch (Exception failure) {
      return outcome.with(THREW, describe(failure));
    }
  }

  static Object describe(Exception failure) {
    try {
      return Forms.toValue(failure);
    } catch (Forms.Unknown unknown) {
      return describe(new IOException(failure.toString()));
    }
  }

  static boolean hasFailed(Struct outcome) {
    return outcome.get(THREW) != null;
  }

  /** A recording throws the rebuilt exception too, so that the app sees the same in both. */
  static Object result(Struct outcome) {
    if (hasFailed(outcome)) {
      throw Hidden.<RuntimeException>rethrow((Throwable) Forms.toObject(outcome.get(THREW)));
    }
    return outcome.get("value");
  }

  /** Makes a call that a replay will not make, so that app code inside it leaves no record. */
  static Object unrecorded(Source source) {
    Strand strand = Strand.current();
    strand.muted++;
    try {
      return run(source);
    } finally {
      strand.muted--;
    }
  }

  /** Gets something that is never null as a pause in the schedule. */
  static Object blocking(Source source) {
    Object[] result = new Object[1];
    Block block =
        new Block() {
          @Override
          long live() throws Exception {
            result[0] = source.get();
            return 0;
          }

          @Override
          boolean isInterruptible() {
            return false;
          }
        };
    run(block::run);
    return result[0] != null ? result[0] : run(source);
  }

  private static Object run(Source source) {
    try {
      return source.get();
    } catch (Exception failure) {
      throw Hidden.<RuntimeException>rethrow(failure);
    }
  }
}
