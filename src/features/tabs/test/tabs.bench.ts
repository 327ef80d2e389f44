import { startPlaywrightMcp } from '../../../../bench/peers/playwright.ts';
import { type Benchmark, type Figure, interleave, milliseconds } from '../../../../bench/support/measure.ts';
import { startSites } from './extension.ts';
import { openTab, refIn, startLending } from './tab-driver.ts';

const CONTROL = /^[- ]*(link|button|textbox|checkbox|combobox|select) ("[^"]*")/gm;

function orders(rows: number): string {
  const row = (
    n: number,
  ): string => `<tr><td><input type=checkbox aria-label="Pick ${n}"><td><a href=/orders/${n}>Order ${n}</a>
    <td>Customer ${(n * 7919) % 1000}<td>€${(n * 37) % 500}.00<td><button>Edit</button>`;
  return `<title>Orders</title><nav><a href=/>Home</a> <a href=/help>Help</a></nav><main><h1>Orders</h1>
    <form><label>Search <input></label> <label>State <select><option>Open<option>Paid</select></label></form>
    <button onclick="document.title = 'Clicks: ' + ++clicks">Count</button><script>let clicks = 0</script>
    <table><tr><th>Pick<th>Order<th>Customer<th>Total<th>Actions${Array.from({ length: rows }, (_none, index) => row(index + 1)).join('')}</table></main>`;
}

/** The controls of a read, in order, by role and name. */
function controlsIn(read: string): string[] {
  return [...read.matchAll(CONTROL)].map(([, role, name]) => `${role.replace('combobox', 'select')} ${name}`);
}

export default (async ({ quick }) => {
  const sizes = quick ? [5] : [5, 300, 2000];
  const { at } = await startSites(Object.fromEntries(sizes.map((rows) => [`/${rows}`, orders(rows)])));
  const { agent, browser } = await startLending();
  await browser.letGo();
  const playwright = await startPlaywrightMcp();
  async function peer(name: string, input = {}): Promise<string> {
    const { content, isError } = await playwright.callTool({ name, arguments: input });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }

  const figures: Figure[] = [];
  for (const rows of sizes) {
    const rounds = quick ? 1 : rows > 1000 ? 3 : 9;
    const url = at('127.0.0.1', `/${rows}`);
    const tab = await openTab(agent, url);
    await peer('browser_navigate', { url });
    const read = { ours: () => tab.read({ max_chars: 800_000 }), peer: () => peer('browser_snapshot') };
    const [ours, theirs] = [await read.ours(), await read.peer()];
    const controls = controlsIn(ours);
    if (controls.length !== rows * 3 + 5 || controls.join() !== controlsIn(theirs).join())
      throw new Error('The two reads differ in their controls.');
    const reads = await interleave(rounds, {
      ours: () => milliseconds(read.ours),
      peer: () => milliseconds(read.peer),
    });

    const [ref, target] = [refIn(ours, 'button "Count"'), /button "Count" \[ref=(\w+)\]/.exec(theirs)[1]];
    const clicks = await interleave(rounds, {
      ours: () => milliseconds(() => tab.act('left_click', { ref })),
      peer: () => milliseconds(() => peer('browser_click', { target, element: 'Count' })),
    });
    for (const after of [await read.ours(), await read.peer()]) {
      if (!after.includes(`Clicks: ${rounds + 1}`)) throw new Error('A click was lost.');
    }
    await tab.call('tabs_close');
    const against = `a page of ${rows} rows, against Playwright MCP`;
    figures.push(
      { name: `Read ${against}`, ...reads, unit: 'ms', target: 2 },
      { name: `Size of a read of ${against}`, ours: ours.length, peer: theirs.length, unit: 'characters', target: 2 },
      { name: `Click on ${against}`, ...clicks, unit: 'ms', target: 4 },
    );
  }
  return figures;
}) satisfies Benchmark;
