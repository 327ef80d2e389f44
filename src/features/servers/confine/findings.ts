import type { Finding } from '../../../platform/overview/contract/overview.ts';
import { reachesEveryPort } from '../../../platform/sandbox/probe.ts';
import type { Registry } from '../registry.ts';

/** What `doctor` says of confinement. */
export async function confinementFindings(registry: Registry): Promise<Finding[]> {
  const shared = registry.views().filter(({ name }) => registry.poolOf(name)?.assessment.isShared);
  const findings = shared.flatMap(({ name, hold }): Finding[] =>
    hold ? [{ problem: `The links to ${name} are held.`, remedy: hold.message }] : [],
  );
  const isAnyConfined = process.platform === 'linux' && shared.some(({ confinement }) => confinement === 'confined');
  if (isAnyConfined && !(await reachesEveryPort())) {
    findings.push({
      problem: 'Confined servers reach only ports 80 and 443, and the ports that are named for them.',
      remedy: 'For any other port of a public host, install nftables, then reconnect the server.',
    });
  }
  return findings;
}
