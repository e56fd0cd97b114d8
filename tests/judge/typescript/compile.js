// Answers each line of input, a workspace's rules, with a line of their errors.
// A rule's compiler sees only the files that the line lists for it, as in Bazel's sandbox.
const path = require("path");
const ts = require(process.argv[2]);

const libraries = new Map();
const isLibrary = (file) => file.startsWith(process.argv[2]);

function errorsOf(root, { tsconfig, srcs, inputs, installed }) {
  const at = (file) => path.join(root, file);
  const seen = new Set(inputs.map(at));
  const stubs = new Map(Object.entries(installed).map(([file, text]) => [at(file), text]));
  const all = [...seen, ...stubs.keys()];
  const readFile = (file) =>
    stubs.get(file) ?? (seen.has(file) || isLibrary(file) ? ts.sys.readFile(file) : undefined);
  const errors = [];
  const host = {
    ...ts.createCompilerHost({}),
    readFile,
    fileExists: (file) => seen.has(file) || stubs.has(file),
    directoryExists: (folder) => all.some((file) => file.startsWith(path.join(folder, "/"))),
    readDirectory: (...query) => ts.sys.readDirectory(...query).filter((file) => seen.has(file)),
    getCurrentDirectory: () => root,
    realpath: (file) => file,
    onUnRecoverableConfigFileDiagnostic: (error) => errors.push(error),
    getSourceFile(file, options) {
      if (libraries.has(file)) return libraries.get(file);
      const text = readFile(file);
      const parsed = text === undefined ? text : ts.createSourceFile(file, text, options);
      if (isLibrary(file)) libraries.set(file, parsed);
      return parsed;
    },
  };
  const config = ts.getParsedCommandLineOfConfigFile(at(tsconfig), {}, {
    ...host,
    useCaseSensitiveFileNames: true,
  });
  const own = srcs.map(at).filter((file) => !file.endsWith(".json"));
  const roots = own.filter((file) => config?.fileNames.includes(file));
  const program = ts.createProgram(roots, config?.options ?? {}, host);
  errors.push(...(config?.errors ?? []).filter((error) => error.code !== 18003)); // No inputs.
  errors.push(...program.getOptionsDiagnostics());
  for (const file of own) {
    const source = program.getSourceFile(file);
    if (!source) errors.push({ messageText: `${file} is not compiled` });
    else {
      errors.push(...program.getSyntacticDiagnostics(source));
      errors.push(...program.getSemanticDiagnostics(source));
    }
  }
  return errors.map(
    (x) => `${x.file?.fileName.slice(root.length)}: ${ts.flattenDiagnosticMessageText(x.messageText, " ")}`,
  );
}

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { root, rules } = JSON.parse(line);
    const errors = rules.flatMap((rule) => errorsOf(root, rule).map((x) => `${rule.label} ${x}`));
    console.log(JSON.stringify(errors));
  });
