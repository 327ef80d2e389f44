import type { JSX } from 'preact';
import { Revealed } from '../../../../ui/console/parts/revealed.tsx';
import './confinement.css';

/** A path or host. */
export function Place({ name }: { name: string }): JSX.Element {
  return (
    <code class="place" dir="ltr">
      <Revealed text={name} />
    </code>
  );
}

/** A sentence with paths or hosts in it. `word` puts `slot(name)` where each belongs. */
export function WithPlaces({ word }: { word(slot: (name: string) => string): string }): JSX.Element {
  const names: string[] = [];
  // Only the slots' numbers pass through the message, so no name can be mistaken for one.
  const parts = word((name) => `\uE000${names.push(name) - 1}\uE000`).split('\uE000');
  return (
    <>{parts.map((part, index) => (index % 2 ? <Place key={index} name={names[Number(part)] as string} /> : part))}</>
  );
}
