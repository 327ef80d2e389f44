/** Markdown's marks are also arithmetic. This keeps those that belong to a number away from its parser. */

const MARKS = '*~_>';
/** Noncharacters, which Unicode sets aside for a program's own use. One stands in for each mark. */
const STAND_INS = '\ufdd0\ufdd1\ufdd2\ufdd3';
const standIn = new RegExp(`[${STAND_INS}]`, 'g');

/** Scripts without spaces are left out: they put bold numbers straight between their words. */
const OPERAND_END = String.raw`[\p{LC}\p{N})\]}%]`;
const operators = [
  // 2*3, 2*x and (1+2)*(3+4)
  String.raw`(?<=\p{N}[)\]}%]?)[*~]+(?=[\p{LC}([{]|[-+−.]?\p{Sc}?\p{N})`,
  // x**2
  String.raw`(?<=${OPERAND_END})[*~]+(?=[([{]?[-+−]?\p{Sc}?\p{N})`,
  // {x}_1
  String.raw`(?<=[)\]}])_(?=\{?\p{N})`,
  // "> 5" is no quotation.
  String.raw`>(?<=^(?:[ >*+-]|\d{1,9}[.)] ){0,20}>)(?==? ?[-+−]?\p{Sc}?\.?\p{N})`,
];
const operator = new RegExp(operators.join('|'), 'gmu');

export function hideOperators(text: string): string {
  return text.replace(operator, (marks) => marks.replace(/./g, (mark) => STAND_INS.charAt(MARKS.indexOf(mark))));
}

export function showOperators(text: string): string {
  return text.replace(standIn, (character) => MARKS.charAt(STAND_INS.indexOf(character)));
}

export function hasStandIns(text: string): boolean {
  return text.search(standIn) !== -1;
}

/** Digits that are not for reading: in a link's address, a code block's language or a character's code. */
const unread = /\]\(<?(?:https?:\/\/|mailto:)(?:[^\s()]|\([^\s()]*\))*|(?:```|~~~) ?[a-z]\S*|&#\w+;/gi;

/** Whether no number was lost, added, split or joined to another. */
export function hasSameNumbers(source: string, shown: string): boolean {
  return numbersIn(source) === numbersIn(shown);
}

function numbersIn(text: string): string | undefined {
  const visible = text.replace(unread, ' ').replace(/\p{Cf}/gu, '');
  return visible.match(/\p{N}+(?:[.,]\p{N}+)*/gu)?.join(' ');
}
