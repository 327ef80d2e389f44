import type { ApiClient } from '../contract/api-client.ts';

export async function entryAddress(api: ApiClient): Promise<string> {
  return (await api<{ url: string }>('POST', '/tickets')).url;
}

export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import('open');
  // With no browser here, the address that was printed still serves.
  await open(url).catch(() => {});
}
