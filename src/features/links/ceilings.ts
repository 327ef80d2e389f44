import { Refusal } from '../../platform/contract/errors.ts';
import type { CeilingName } from '../../platform/contract/limits.ts';
import { unsignedFlag } from '../../platform/doors/loosening.ts';
import type { Finding } from '../../platform/overview/contract/overview.ts';
import type { Platform } from '../../platform/platform.ts';
import type { Tool } from '../servers/api.ts';
import type { Ceilings } from './contract/links.ts';

export interface LifetimeCeilings {
  all(): Ceilings;
  /** Recorded use is never reset: a limit at or below it stops all further runs. */
  set(name: CeilingName, limit: number): Promise<void>;
  setByFlag(name: CeilingName, limit: number, needsSignature: boolean): Promise<void>;
  refuseIfReached(tool: Tool): void;
  /** As `LinkTable.count`, for a run that counts towards the execution ceiling and perhaps a second one. */
  count(second: CeilingName | undefined, used: number): void;
  findings(): Finding[];
  /** Inside a write. Unless the owner chose, refuses a link that the ceilings could not serve in full. */
  makeRoom(tool: Tool, runs: number, choice: 'raise' | 'keep' | undefined): void;
}

export function createCeilings({ store, changes, ledger, setting, log }: Platform): LifetimeCeilings {
  const read = store.db.prepare<[string], Ceilings[CeilingName]>(
    'SELECT amount AS used, ceiling AS "limit" FROM totals WHERE name = ?',
  );
  const save = store.db.prepare('UPDATE totals SET ceiling = ? WHERE name = ?');
  const saved = (name: CeilingName): Ceilings[CeilingName] => read.get(name) as Ceilings[CeilingName];
  const used = { execution: saved('execution').used, generation: saved('generation').used };
  let limits: Partial<Record<CeilingName, number>> = {};
  store.onUndo(() => {
    limits = {};
  });
  function get(name: CeilingName): Ceilings[CeilingName] {
    limits[name] ??= saved(name).limit;
    return { used: used[name], limit: limits[name] };
  }
  // The ceiling that costs money comes first, so that it is the one the owner is asked to raise.
  const namesFor = (tool: Tool): CeilingName[] => (tool.ceiling ? [tool.ceiling, 'execution'] : ['execution']);

  function setNow(name: CeilingName, limit: number): void {
    if (limit === get(name).limit) return;
    save.run(limit, name);
    limits[name] = limit;
    ledger.record({ event: 'ceiling.set', actor: 'owner', subject: name, facts: { limit } });
    changes.emit('ceilings');
  }

  return {
    all: () => ({ execution: get('execution'), generation: get('generation') }),
    set: (name, limit) => store.write(() => setNow(name, limit)),
    async setByFlag(name, limit, needsSignature) {
      const lastFlag = setting<number | null>(`ceiling-flag.${name}`, null);
      if (needsSignature && limit > get(name).limit) {
        const flag = `--${name}-limit ${limit}`;
        if (limit !== lastFlag.get()) throw unsignedFlag(flag, `run "sharelet ceiling ${name} ${limit}"`);
        // The owner's usual flag still starts the service, but does not undo a lowering.
        return log.warn(`${flag} was not applied, as the ceiling has since been lowered to ${get(name).limit}.`);
      }
      await store.write(() => {
        lastFlag.setInWrite(limit);
        setNow(name, limit);
      });
    },
    count(second, change) {
      used.execution += change;
      if (second) used[second] += change;
    },
    findings: () =>
      (['execution', 'generation'] as const)
        .filter((name) => get(name).used > 0 && get(name).used >= get(name).limit)
        .map((name) => ({
          problem: `The lifetime ${name} ceiling of ${get(name).limit} is used up.`,
          remedy: `Raise it with "sharelet ceiling ${name} NUMBER".`,
        })),
    refuseIfReached(tool) {
      if (
        namesFor(tool)
          .map(get)
          .some(({ used, limit }) => used >= limit)
      ) {
        throw new Refusal('ceiling_reached', "The owner's overall limit on runs has been reached.");
      }
    },
    makeRoom(tool, runs, choice) {
      for (const name of choice === 'keep' ? [] : namesFor(tool)) {
        const { used, limit } = get(name);
        const [left, needed] = [Math.max(0, limit - used), used + runs];
        if (runs <= left) continue;
        if (!choice) {
          const message = `The lifetime ${name} ceiling leaves ${left} runs, and this asks for ${runs}.`;
          throw new Refusal('ceiling_too_low', message, { data: { name, left, needed } });
        }
        setNow(name, needed);
      }
    },
  };
}
