// The package's source files. Needs `permissions = ["sources"]` in plugin.toml.
import sources from 'testwright:plugin/sources@0.1.1';

export const { files, read, search } = sources;
