import type { Finding } from '../../platform/overview/contract/overview.ts';
import { nextStep } from './advice.ts';
import type { Registry } from './registry.ts';
import { viewsOf } from './views.ts';

/** What `doctor` says of servers: what each needs from the owner, and what confinement lacks. */
export async function findingsOf(registry: Registry): Promise<Finding[]> {
  const servers = viewsOf(registry);
  const shared = servers.filter(({ name }) => registry.poolOf(name)?.assessment.isShared);
  const findings = [
    ...servers.flatMap((server) => {
      const remedy = nextStep(server);
      const problem = 'problem' in server ? server.problem : `Held tools: ${server.heldTools}.`;
      return remedy ? [{ problem: `${server.name}: ${problem}`, remedy }] : [];
    }),
    ...shared.flatMap(({ name, hold }) =>
      hold ? [{ problem: `The links to ${name} are held.`, remedy: hold.message }] : [],
    ),
  ];
  const isAnyConfined = process.platform === 'linux' && shared.some(({ confinement }) => confinement === 'confined');
  if (isAnyConfined && !(await (await import('../../platform/sandbox/probe.ts')).reachesEveryPort())) {
    findings.push({
      problem: 'Confined servers reach only ports 80 and 443, and the ports that are named for them.',
      remedy: 'For any other port of a public host, install nftables, then reconnect the server.',
    });
  }
  return findings;
}
