import { type Handler, servePack } from '../serve.ts';
import { generate } from './generate.ts';
import { imagesPack, providerIn } from './pack.ts';
import { promptOf, type Recipe, type RecipeInput, recipes } from './recipes.ts';

function handlerOf(recipe: Recipe): Handler {
  return async (input: RecipeInput, { signal }) => {
    const png = await generate(providerIn(process.env), promptOf(recipe, input), signal);
    return { content: [{ type: 'image', mimeType: 'image/png', data: png.toString('base64') }] };
  };
}

servePack(imagesPack, Object.fromEntries(Object.entries(recipes).map(([name, recipe]) => [name, handlerOf(recipe)])));
