/** A tool's data, or else its text. Its error is thrown, with our refusal's code where it is one. */
export function dataOf({ isError, content, structuredContent }) {
  const text = content.map((block) => block.text ?? '').join('\n');
  if (isError) throw Object.assign(new Error(text), text.startsWith('{"error"') && JSON.parse(text).error);
  return structuredContent ?? text;
}
