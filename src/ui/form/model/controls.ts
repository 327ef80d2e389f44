import { Choice, Ticks } from './choices.ts';
import type { Context } from './field.ts';
import { Files } from './files.ts';
import { Group } from './group.ts';
import { List } from './list.ts';
import { Typed } from './typed.ts';

export const controls: Context['controls'] = {
  text: Typed,
  number: Typed,
  json: Typed,
  choice: Choice,
  ticks: Ticks,
  files: Files,
  list: List,
  group: Group,
};
