// The types of the plugin API. `plugin.wit` documents each item in full.

/** Whole lines of a file, counted from 1. */
export interface Span {
  path: string;
  firstLine: number;
  lastLine: number;
}

/** One line of a function's source. */
export interface Line {
  number: number;
  text: string;
}

/** A small change to a function's source that a good test would notice. */
export interface Mutant {
  line: number;
  mutator: string;
  original: string;
  replacement: string;
}

/** One piece of context in a prompt. Put your own kinds under a namespace, as in "acme/hints". */
export interface Section {
  kind: string;
  title: string;
  text: string;
  isCode: boolean;
}

export interface Message {
  role: 'system' | 'user' | 'assistant';
  text: string;
}

/** Something to ask the model that is not a request for tests. */
export interface Question {
  /** Your own note, which comes back with the reply. */
  topic: string;
  messages: Message[];
  oneLine: boolean;
}

export interface Reply {
  topic: string;
  text: string;
}

/** A test of the function that passes. */
export interface Test {
  id: number;
  title: string;
  source: string;
  basis: string;
}

/** A call that the probe has made. */
export interface Observation {
  call: string;
  succeeded: boolean;
  gives: string | null;
}

/** A suspected bug, with a test that fails. */
export interface Finding {
  kind: string;
  property: string;
  evidence: string;
  test: string;
}

/** The function under test. */
export interface Target {
  language(): string;
  framework(): string;
  /** What a test imports to reach it. */
  module(): string;
  path(): string;
  /** As a test calls it, with its parameters. */
  signature(): string;
  doc(): string | null;
  body(): string | null;
  location(): Span | null;
  /** Code that calls it; the best first. */
  usages(): string[];
  /** Calls that the probe has seen work; the plainest first. */
  workingCalls(): string[];
  /** Its lines with code that no test has run so far. */
  uncovered(): Line[];
  /** Its mutants that no test has killed, at the stage "gaps". */
  survivors(): Mutant[];
  /** The imports of a test of it and, after the last blank line, a first case left open. */
  opening(): string;
  /** What a test must do to be kept. */
  rules(): string[];
  fact(key: string): string | null;
  /** The test code in a model's answer. */
  findCode(answer: string): string[];
  /** The types, helpers and constants that it uses. Needs the permission "sources". */
  definitions(): string[];
  /** The start of one of the package's test files. Needs that too. */
  example(): string | null;
}

/** A request for tests of one function. It never changes: its methods return new ones. */
export interface Prompt {
  target(): Target;
  sections(): Section[];
  /** The refiners that led here, oldest first. */
  lineage(): string[];
  withSection(section: Section): Prompt;
  withoutKind(kind: string): Prompt;
  /** Whether the model can go on from an answer that the template has begun. */
  modelContinues(): boolean;
  /** This prompt as a conversation that goes on. */
  withExchange(answer: string, reply: string): Prompt;
  exchanges(): number;
  has(kind: string): boolean;
  /** This prompt less the failed test and its error. */
  withoutRetry(): Prompt;
}

/** One test that was made from an answer, and how it ran. */
export interface Attempt {
  answer(): string;
  source(): string;
  verdict(): string;
  /** "assertion", "error", "syntax", "empty", "denied", "limit" or "hazard". */
  failureKind(): string | null;
  failureMessage(): string | null;
}

/** One call of a refiner. */
export interface Turn {
  /** One of the `stages` in plugin.toml. */
  stage(): string;
  prompt(): Prompt;
  /** The test that the stage "failed", "pinned" or "passed" is about. */
  attempt(): Attempt | null;
  propose(prompt: Prompt): void;
  /** At "passed": the statements and branches that the answer was the first to reach. */
  gain(): number;
  canAsk(): boolean;
  /** The answer comes in a later call, as `reply`. */
  ask(question: Question): void;
  reply(): Reply | null;
  tests(): Test[];
  observations(): Observation[];
  /** Gives the probe calls to search on from. Needs the permission "supply-code". */
  offer(code: string): void;
  proposeMutant(mutant: Mutant): void;
  /** Has code with tests run and chosen from. Needs the permission "supply-code". */
  submit(code: string): void;
  report(finding: Finding): void;
  reject(id: number, why: string): void;
  retitle(id: number, title: string): void;
  target(): Target;
}

/** A finished run. */
export interface Run {
  /** The results document. */
  json(): string;
  /** Writes a file in this collector's own folder. */
  emit(path: string, contents: Uint8Array): void;
  /** The results document, parsed. */
  results(): any;
  emitText(path: string, text: string): void;
}

/** One step of a scenario, once it is done. */
export interface Step {
  /** Its exit code, its output, the files that it changed, and any results. */
  json(): string;
  /** Says why the score is what it is. */
  annotate(message: string): void;
  /** That JSON, parsed. */
  document(): any;
}
