import { type AnyNode, parse } from 'acorn';
import { messageOf, Refusal } from '../../../../platform/contract/errors.ts';

/** Runs in the page, so that a result's getters and `toJSON` are still under whatever guards the script. */
const SHOW = `(value) => value instanceof Error ? value.name + ': ' + value.message
  : typeof value !== 'object' ? String(value)
  : JSON.stringify(value, (_key, part) =>
      part?.nodeType ? part.nodeName : part instanceof Map || part instanceof Set || (part?.item && part[Symbol.iterator]) ? [...part] : part)`;

/** A script as expressions that come to `=` and its last value, or `!` and what it threw. Either is only text. */
export interface Script {
  /** Absent if it awaits. */
  atOnce: string | undefined;
  awaiting: string;
}

/** Makes an agent's script into a function's body. It must parse by itself, so it cannot close that function. */
export function prepare(source: string): Script {
  let awaits = false;
  let body = source;
  try {
    const program = parse(source, {
      ecmaVersion: 'latest',
      allowAwaitOutsideFunction: true,
      allowReturnOutsideFunction: true,
      onToken({ type, start, end }) {
        awaits ||= type.label === 'name' && source.slice(start, end) === 'await';
      },
    });
    for (const { start, end } of lastExpressions(program).reverse()) {
      body = `${body.slice(0, start)}{return ${body.slice(start, end)}}${body.slice(end)}`;
    }
  } catch (error) {
    throw new Refusal('invalid_input', `The script does not parse: ${messageOf(error)}`);
  }
  const wrap = (async: string, wait: string): string => `(${async} (show) => {
    try { return '=' + show(${wait} (${async} () => {\n${body}\n})()) }
    catch (error) { try { return '!' + show(error) } catch { return '!' } }
  })(${SHOW})`;
  return { atOnce: awaits ? undefined : wrap('', ''), awaiting: wrap('async', 'await') };
}

function lastExpressions(node: AnyNode | null | undefined): AnyNode[] {
  switch (node?.type) {
    case 'ExpressionStatement':
      return [node];
    case 'Program':
    case 'BlockStatement':
      return lastExpressions(node.body.findLast(({ type }) => type !== 'EmptyStatement'));
    case 'IfStatement':
      return [node.consequent, node.alternate].flatMap(lastExpressions);
    case 'TryStatement':
      return [node.block, node.handler?.body].flatMap(lastExpressions);
    default:
      return [];
  }
}
