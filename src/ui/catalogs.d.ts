declare module 'virtual:catalogs' {
  export type Catalog = Record<string, Record<string, (values: Record<string, string | number>) => string>>;
  const loaders: Record<import('./languages.ts').Language, () => Promise<{ default: Catalog }>>;
  export default loaders;
}

declare module 'virtual:catalogs/all' {
  const catalogs: Record<import('./languages.ts').Language, import('virtual:catalogs').Catalog>;
  export default catalogs;
}
