import { messageOf, Refusal } from '../../../platform/contract/errors.ts';
import type { Json, JsonSchema, Pointer } from '../../../platform/contract/json.ts';
import { rest } from '../../../platform/system/slices.ts';
import { isLarge } from '../../../platform/system/stringify-in-steps.ts';
import type { InputOutline, InputProblem, InputRules } from '../contract/inputs.ts';
import { bindInput } from './bind.ts';
import { deadlineFor } from './deadline.ts';
import { modernise } from './dialect.ts';
import { fieldErrorsOf, refuseFields } from './field-errors.ts';
import { fixedSecretsOf } from './fixed-secrets.ts';
import { GuestCheck } from './guest-check.ts';
import { schemaOfShapes } from './guest-schema.ts';
import { ANY } from './members.ts';
import { outlineOf, rowsOf } from './outline.ts';
import { type Plan, plansAt } from './plan.ts';
import { planInputs } from './planner.ts';
import { problemOf, ruleProblems } from './rule-problems.ts';
import { ToolSchema } from './tool-schema.ts';
import type { CompiledInputs, ToolInputs } from './types.ts';
import { compileValidator, type Validator } from './validator.ts';

export { missingFolders, refusedHosts } from './rule-problems.ts';
export type { BoundInput, CompiledInputs } from './types.ts';

/** A memo of a pure function, which lets go of a schema when its server does. A tool is replaced at each change of state. */
const readings = new WeakMap<JsonSchema, ToolSchema>();

function read(tool: ToolInputs): ToolSchema {
  const known = readings.get(tool.inputSchema);
  if (known?.tool.name === tool.name && known.tool.description === tool.description) return known;
  return readings.set(tool.inputSchema, new ToolSchema(tool)).get(tool.inputSchema) as ToolSchema;
}

/** Never throws: what is wrong with the schema or the rules comes back as `problems`. */
export function compileInputs(tool: ToolInputs, rules: InputRules): CompiledInputs {
  try {
    return compile(read(tool), rules);
  } catch (error) {
    const says = `has a schema that Sharelet cannot check: ${messageOf(error)}`;
    return unusable([problemOf({ pointer: '', code: 'unsupported_schema', says })]);
  }
}

/** Sharing asks for the same plan several times: for the preview, for the checks and for the link. */
const latestPlans = new WeakMap<ToolSchema, { key: string; plan: Plan; guestSchema?: JsonSchema }>();

function plannedFor(tool: ToolSchema, rules: InputRules): { plan: Plan; guestSchema?: JsonSchema } {
  const key = JSON.stringify(rules);
  if (latestPlans.get(tool)?.key !== key) latestPlans.set(tool, { key, plan: planInputs(tool, rules) });
  return latestPlans.get(tool) as { plan: Plan };
}

function compile(tool: ToolSchema, rules: InputRules): CompiledInputs {
  // A schema that is too large to read is refused before it is compiled.
  const toolValidator = tool.tree && tool.validatorOf(tool.root);
  toolValidator.backlog?.throwIfFailed();
  const faults = ruleProblems(tool, rules);
  if (faults.length > 0) return unusable(faults);
  const planned = plannedFor(tool, rules);
  const { plan } = planned;
  const obstacles = new Map(plan.obstacles.map((obstacle) => [obstacle.pointer, problemOf(obstacle)]));
  if (obstacles.size > 0) return unusable([...obstacles.values()]);

  planned.guestSchema ??= { type: 'object', ...schemaOfShapes(plan.shapes) };
  const check = new GuestCheck();
  const deadline = deadlineFor(tool.root);
  let prepared: Promise<void> | undefined;
  return {
    guestSchema: planned.guestSchema,
    problems: [],
    prepare() {
      prepared ??= prepareEach(toolValidator, () => check.compile(plan));
      return prepared;
    },
    bind(input) {
      for (const { backlog } of [toolValidator, ...check.compile(plan)]) backlog?.finishNow();
      return deadline(() => bindInput(plan, input as Json, check, toolValidator));
    },
    fixedSecrets: () => fixedSecretsOf(tool.tree, rules),
    uploadTermsAt(pointer) {
      const shapes = [pointer, `${pointer}/${ANY}`].flatMap((at) => plansAt(plan, at)).flatMap(({ shapes }) => shapes);
      const holder = plansAt(plan, pointer.replace(/\/(\d+|\*)$/, '')).flatMap(({ shapes }) => shapes);
      return [...shapes, ...holder].flatMap(({ guard }) => (guard?.kind === 'upload' ? [guard.terms] : []))[0];
    },
  };
}

async function prepareEach(ofTool: Validator, ofGuest: () => Validator[]): Promise<void> {
  if (!ofTool.backlog) return;
  await ofTool.backlog.finish().catch(() => Promise.reject(misfit()));
  await rest();
  for (const { backlog } of ofGuest()) await backlog?.finish();
}

/** For a wide schema, does in steps what `compileInputs` would do at once, and finds out if it is malformed. */
export async function prepareInputs(tool: ToolInputs, rules: InputRules = {}): Promise<void> {
  const isWide = isLarge(tool.inputSchema);
  const validator = (): Validator => read(tool).validatorOf(read(tool).root);
  const steps = [
    () => read(tool),
    () => read(tool).prepareTree(),
    () => validator().backlog?.finish(),
    () => ruleProblems(read(tool), rules).length > 0 || plannedFor(read(tool), rules),
    () => compileInputs(tool, rules),
  ];
  try {
    for (const step of steps) {
      await step();
      if (isWide) await rest();
    }
  } catch {
    // `compileInputs` meets the same failure, and reports it.
  }
}

const misfit = (): Refusal => new Refusal('tool_changed', "The link's rules do not fit its tool.");

function unusable(problems: InputProblem[]): CompiledInputs {
  return {
    guestSchema: { type: 'object', properties: {}, additionalProperties: false },
    problems,
    async prepare() {},
    bind() {
      throw misfit();
    },
    uploadTermsAt: () => undefined,
    fixedSecrets: () => ({ credentials: [], paths: [] }),
  };
}

export function outlineInputs(tool: ToolInputs): InputOutline[] {
  return ifReadable(tool, outlineOf);
}

export function sensitiveInputs(tool: ToolInputs): Pointer[] {
  return ifReadable(tool, ({ tree }) =>
    rowsOf(tree).flatMap(({ pointer, node }) => (node.sensitivity ? [pointer] : [])),
  );
}

/** A schema that cannot be read lists nothing. `compileInputs` says why, and stops the share. */
function ifReadable<Item>(tool: ToolInputs, list: (schema: ToolSchema) => Item[]): Item[] {
  try {
    return list(read(tool));
  } catch {
    return [];
  }
}

/** Checks a guest's answer to a tool's question. Throws an `invalid_input` refusal. */
export function checkAnswer(schema: JsonSchema, answer: unknown): void {
  const source = modernise({ additionalProperties: false, ...schema, type: 'object' });
  const validator = compileValidator(source);
  const errors = deadlineFor(schema)(() => validator.errorsIn(answer));
  if (errors.length > 0) throw refuseFields(fieldErrorsOf(errors));
}
