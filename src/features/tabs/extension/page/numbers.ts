/** A number with its sign, grouping, and a currency or unit on either side. */
const amount = /^[\p{Sc}\p{L}\s]*([-−]?)[\p{Sc}\s]*(\d[\d.,'\s]*)[\p{Sc}\p{L}%\s]*$/u;

/** What a text can mean with a point or a comma before its decimals. Strings, since a card's number is too long to count. */
function readingsOf(text: string): string[] {
  const [, minus, written] = amount.exec(text) ?? [];
  if (written === undefined) return [];
  return ['.', ','].flatMap((point) => {
    const [whole = '', decimals = '', ...more] = written.replace(/['\s]/g, '').split(point);
    const groups = whole.split(/[.,]/);
    if (more.length > 0 || /\D/.test(decimals) || (groups.length === 2 && groups[1]?.length !== 3)) return [];
    return `${minus ? '-' : ''}${groups.join('')}.${decimals.replace(/0+$/, '')}`;
  });
}

/** Whether a field shows the number that it was given. Undefined unless both are numbers. */
export function isSameNumber(held: string, wanted: string): boolean | undefined {
  // A postal code or a telephone number may begin with a zero, and is no amount.
  if (!/^-?(0|[1-9][\d.,]*|0[.,]\d+)$/.test(wanted)) return undefined;
  const [shown, meant] = [readingsOf(held), readingsOf(wanted)];
  return shown.length > 0 && meant.length > 0 ? shown.some((each) => meant.includes(each)) : undefined;
}
