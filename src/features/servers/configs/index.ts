// The three parsers are large, so this is loaded only when a config file is read.
export { type Config, type ConfigEntry, readConfig } from './config.ts';
export { findConfigFiles } from './programs.ts';
export { resolveEntry } from './resolve.ts';
