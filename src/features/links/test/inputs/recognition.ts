import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toolsByServer } from '../../../../../test/support/corpus.ts';
import { variantsOf } from '../../../../platform/contract/schema/index.ts';
import { outlineInputs } from '../../inputs/index.ts';
import { isFreeText } from '../../inputs/sensitivity.ts';

/** Model-labelled: for each server, the kind of every sensitive free-text input, as `"tool pointer": kind`. */
export const labels = JSON.parse(readFileSync(join(import.meta.dirname, 'labels.json'), 'utf8'));

/** How the recognition of sensitive inputs agrees with labels. */
export function score(byServer) {
  const result = { found: [], missed: [], falseAlarms: [], harmless: 0 };
  const tools = toolsByServer();
  for (const [server, kinds] of Object.entries(byServer)) {
    for (const tool of tools[server]) {
      const rows = outlineInputs(tool);
      for (const { pointer, schema, sensitivity } of rows) {
        const key = `${tool.name} ${pointer}`;
        // An object's undeclared properties are a matter of structure, and are not labelled.
        const isFlagged = sensitivity && (sensitivity !== 'extra' || schema.type === 'string');
        if (kinds[key]) (isFlagged ? result.found : result.missed).push(`${server}/${key}`);
        else if (variantsOf(schema, schema).some(isFreeText)) {
          result.harmless++;
          if (isFlagged) result.falseAlarms.push(`${server}/${key}`);
        }
      }
    }
  }
  return result;
}
