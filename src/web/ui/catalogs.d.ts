declare module 'virtual:catalogs' {
  export type Catalog = Record<string, Record<string, (values: Record<string, string | number>) => string>>;
  const loaders: Record<import('./languages.ts').Language, () => Promise<{ default: Catalog }>>;
  export default loaders;
}
