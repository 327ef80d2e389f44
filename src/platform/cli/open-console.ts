import type { Client } from '../contract/client.ts';
import { serviceRoutes } from '../doors/contract/routes.ts';

export async function entryAddress(api: Client): Promise<string> {
  return (await api(serviceRoutes.newTicket)).url;
}

export async function openBrowser(url: string): Promise<void> {
  const { default: open } = await import('open');
  // With no browser here, the address that was printed still serves.
  await open(url).catch(() => {});
}
