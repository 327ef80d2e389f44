import type { JSX } from 'preact';
import { language } from '../../../../ui/i18n.ts';
import type { GuestReach } from '../../contract/confinement.ts';
import { Place, WithPlaces } from './place.tsx';
import { t } from './text.ts';

/** A longer list is counted in the sentence, and given whole below it. */
const NAMED_AT_MOST = { entries: 2, characters: 80 };

type Confined = Extract<GuestReach, { kind: 'confined' }>;

/** What a guest's run can reach, in one sentence. */
export function ReachSentence({ reach }: { reach?: GuestReach }): JSX.Element | null {
  if (!reach) return null;
  if (reach.kind !== 'confined') {
    const isOpen = reach.kind === 'unconfined' || reach.kind === 'hermes';
    return <p class={isOpen ? 'guest-reach notice warn' : 'guest-reach'}>{t(`reach.${reach.kind}`)}</p>;
  }
  const counted = (['read', 'write', 'hosts'] as const).filter((list) => isLong(reach[list]));
  return (
    <div class="guest-reach">
      <p>
        <WithPlaces word={(slot) => sentenceOf(reach, slot)} />
      </p>
      {counted.length > 0 && (
        <details>
          <summary>{t('reach.show')}</summary>
          <dl>
            {counted.map((list) => (
              <div key={list}>
                <dt class="muted">{t(`list.${list}`)}</dt>
                {reach[list].map((name) => (
                  <dd key={name}>
                    <Place name={name} />
                  </dd>
                ))}
              </div>
            ))}
          </dl>
        </details>
      )}
    </div>
  );
}

function isLong(names: string[]): boolean {
  return names.length > NAMED_AT_MOST.entries || names.join('').length > NAMED_AT_MOST.characters;
}

function sentenceOf({ read, write, hosts, isPublicOpen }: Confined, slot: (name: string) => string): string {
  const joined = (items: string[]): string => new Intl.ListFormat(language.value).format(items);
  const named = (names: string[], count: 'reach.paths' | 'reach.hosts'): string[] =>
    isLong(names) ? [t(count, { count: names.length })] : names.map(slot);
  const objects = [
    ['read', named(read, 'reach.paths')],
    ['write', named(write, 'reach.paths')],
    ['network', [...(isPublicOpen ? [t('reach.internet')] : []), ...named(hosts, 'reach.hosts')]],
  ] as const;
  const abilities = objects.flatMap(([verb, items]) =>
    items.length > 0 ? t(`reach.${verb}`, { list: joined([...items]) }) : [],
  );
  return abilities.length > 0 ? t('reach.confined', { abilities: joined(abilities) }) : t('reach.nothing');
}
