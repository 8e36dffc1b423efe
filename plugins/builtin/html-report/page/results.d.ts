// What the page reads of the results document.

export interface Percentages {
  statements: number;
  branches: number;
}
export interface Point extends Percentages {
  seconds: number;
}
export interface Share {
  covered: number;
  total: number;
}
export interface Mutant {
  path: string;
  range: number[];
  original: string;
  replacement: string;
  fate: string;
}
export interface Target {
  path: string;
  kept: number;
  untested: string | null;
  location: { path: string; firstLine: number } | null;
}
export interface Answer {
  text: string;
  cutOff: boolean;
  tooLong?: boolean;
  inputTokens: number;
  outputTokens: number;
}

export interface Prompt {
  id: number;
  function: string;
  temperature: number;
  template: string;
  messages: { role: string; text: string }[];
  provenance: { prompt: number | null; test: number | null; lineage: string[] }[];
  completions: Answer[];
}

export interface Test {
  id: number;
  function: string;
  prompts: number[];
  source: string;
  basis: string;
  verdict: string;
  failure: { message: string } | null;
  added: boolean;
}

export interface Credit {
  name: string;
  kind: string;
  stopped: string | null;
  proposed: number;
  sent: number;
  inputTokens: number;
  outputTokens: number;
  kept: number;
  soleStatements: number;
  soleBranches: number;
}

export interface Score {
  score: number;
  killed: number;
  timeout: number;
  survived: number;
  noCoverage: number;
  skipped: number;
}
export interface Gate {
  name: string;
  wanted: number;
  got: number | null;
}
export interface Unchecked {
  check: string;
  reason: string;
}

export interface Summary {
  package: string;
  functions: number;
  seconds: number;
  files: string[];
  command: string;
  scriptToAdd: string | null;
  stopped: string | null;
  tests: { kept: number; new: number; tried: number; passed: number };
  coverage: Percentages;
  existingTests: { before: Percentages; after: Percentages } | null;
  model: {
    name: string;
    requests: number;
    cached: number;
    inputTokens: number;
    outputTokens: number;
    cost: number | null;
  };
  probe: { executions: number } | null;
  mutation: (Score & { survivors: Survivor[] }) | null;
  unmetGates: Gate[];
  untested: { path: string; reason: string }[];
  unchecked?: Unchecked[];
  failingBefore?: Unchecked[];
  unloaded?: string[];
  findings: Finding[];
  disagreements: { expression: string; expected: string; observed: string }[];
  regressions: { file: string; title: string; message: string; removed: boolean }[];
  plugins: Credit[];
}

export interface Finding {
  id?: string;
  function: string;
  reproduction: string;
  message: string;
  test: string;
  property?: string;
  evidence?: string;
  location?: { path: string; line: number } | null;
  doubt?: string | null;
}

export interface Difference {
  function: string;
  call: string;
  before: string;
  after: string;
  path: string | null;
  line: number | null;
  caveat?: string;
}
export interface Survivor extends Mutant {
  call?: string;
  gives?: string | null;
  test?: string;
}
export interface Uncovered {
  path: string;
  firstLine: number;
  lastLine: number;
  call?: string;
}
/** A test that fails, or with `mutants` one that was weakened. */
export interface Judged {
  file: string;
  line: number | null;
  title: string;
  message: string;
  mutants?: Survivor[];
}

export interface Review {
  since: string;
  base: string;
  changedFiles: number;
  seconds: number;
  differences: Difference[];
  minorDifferences: Difference[];
  compared: { calls: number; reaching: number; lines: Share } | null;
  lines: Share | null;
  uncovered: Uncovered[];
  survivors: Survivor[];
  mutation: Score | null;
  weakened: Judged[];
  failing: Judged[];
  failingBefore: Judged[];
  newlyPassing: Judged[];
  dependencies: string[];
  unchecked: Unchecked[];
  unmetGates: Gate[];
  failedOn: string[];
}

export interface Results {
  review?: Review;
  summary: Summary;
  functions: Target[];
  prompts: Prompt[];
  tests: Test[];
  mutants: Mutant[];
  coverage: Record<
    string,
    { statements: Share; branches: Share; s: Record<number, number>; b: Record<number, number[]> }
  >;
  places: Record<string, { statements: number[][]; branches: number[][][] }>;
  timeline: { model: Point[]; probe: Point[] };
}
