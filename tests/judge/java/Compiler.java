import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.tools.*;

/**
 * Takes one request a line, with tabs between its fields, and answers in one line.
 *
 * <p>"compile", output, classpath, direct classpath, sources: as under Bazel's strict deps, a source
 * may only name the classes of the direct classpath. "run", classpath, class: what its id() gives.
 */
public class Compiler {
  private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
  private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);

  public static void main(String[] arguments) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] fields = line.split("\t", -1);
      String answer;
      try {
        answer = fields[0].equals("run") ? run(paths(fields[1]), fields[2]) : compile(fields);
      } catch (Exception | LinkageError error) {
        answer = "error: " + error + " " + error.getCause();
      }
      System.out.println(answer.replace('\n', ' '));
    }
  }

  private static List<Path> paths(String field) {
    return Arrays.stream(field.split(":")).filter(x -> !x.isEmpty()).map(Path::of).toList();
  }

  private static String run(List<Path> classpath, String name) throws Exception {
    var urls = new ArrayList<URL>();
    for (Path each : classpath) {
      urls.add(each.toUri().toURL());
    }
    try (var loader = new URLClassLoader(urls.toArray(URL[]::new), null)) {
      return (String) loader.loadClass(name).getMethod("id").invoke(null);
    }
  }

  private static String compile(String[] fields) throws IOException {
    List<Path> classpath = paths(fields[2]), indirect = new ArrayList<>(classpath);
    indirect.removeAll(paths(fields[3]));
    FILES.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, paths(fields[1]));
    FILES.setLocationFromPaths(StandardLocation.CLASS_PATH, classpath);
    var said = new DiagnosticCollector<JavaFileObject>();
    var sources = FILES.getJavaFileObjectsFromPaths(paths(fields[4]));
    var task = (JavacTask) JAVAC.getTask(null, FILES, said, List.of("-proc:none"), null, sources);
    var units = task.parse();
    task.analyze();
    var errors = new TreeSet<String>();
    new TreePathScanner<Void, Void>() {
      @Override
      public Void visitIdentifier(IdentifierTree tree, Void unused) {
        return check();
      }

      @Override
      public Void visitMemberSelect(MemberSelectTree tree, Void unused) {
        check();
        return super.visitMemberSelect(tree, null);
      }

      private Void check() {
        var trees = Trees.instance(task);
        var unit = getCurrentPath().getCompilationUnit();
        var isWritten = trees.getSourcePositions().getEndPosition(unit, getCurrentPath().getLeaf()) >= 0;
        if (isWritten && trees.getElement(getCurrentPath()) instanceof TypeElement type) {
          var file = task.getElements().getBinaryName(type).toString().replace('.', '/') + ".class";
          var home = classpath.stream().filter(x -> Files.exists(x.resolve(file))).findFirst();
          if (trees.getTree(type) == null && home.filter(indirect::contains).isPresent()) {
            errors.add(unit.getSourceFile().getName() + " has no direct dependency for " + type);
          }
        }
        return null;
      }

      void scanAll() {
        units.forEach(unit -> scan(unit, null));
      }
    }.scanAll();
    task.generate();
    for (var each : said.getDiagnostics()) {
      if (each.getKind() == Diagnostic.Kind.ERROR) {
        errors.add(each.toString());
      }
    }
    return errors.isEmpty() ? "" : "error: " + errors.first();
  }
}
