// Modules that publish no types.
declare module '@babel/plugin-transform-modules-commonjs';
declare module '@babel/preset-typescript';
declare module 'mocha/lib/*';
declare module 'js-yaml';
declare module 'test-exclude';
