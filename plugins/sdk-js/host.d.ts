// The modules that the host provides.

declare module 'testwright:plugin/host@0.1.1' {
  const host: {
    setting(name: string): string | null;
    log(text: string): void;
    abort(message: string): void;
    Prompt: { prototype: import('./api.js').Prompt };
    Target: { prototype: import('./api.js').Target };
    Turn: { prototype: import('./api.js').Turn };
    Run: { prototype: import('./api.js').Run };
    Step: { prototype: import('./api.js').Step };
  };
  export default host;
}

declare module 'testwright:plugin/sources@0.1.1' {
  const sources: {
    /** The package's source files, sorted. */
    files(): string[];
    read(path: string): string | null;
    /** The lines that hold this exact text. */
    search(literal: string, limit: number): import('./api.js').Span[];
  };
  export default sources;
}
