import { reachRoutes } from './contract/routes.ts';
import { causeOf } from './problems.ts';

export interface ProbeFailure {
  detail: string;
  /** Absent when nothing answered at all. */
  status?: number;
}

/** Asks a public address whether it leads to this very service. Redirects are not followed. */
export async function probe(origin: string, instance: string): Promise<ProbeFailure | undefined> {
  try {
    const response = await fetch(origin + reachRoutes.health.path, {
      redirect: 'manual',
      signal: AbortSignal.timeout(10_000),
    });
    await response.body?.cancel();
    if (response.headers.get('sharelet-instance') === instance) return undefined;
    return { status: response.status, detail: `something else answered, with HTTP ${response.status}` };
  } catch (error) {
    return { detail: causeOf(error) };
  }
}
