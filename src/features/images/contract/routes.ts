import { route, typed } from '../../../platform/contract/route.ts';
import { concealed } from '../../../platform/passkeys/conceal.ts';
import { changeSchema } from '../schemas.ts';
import type { ImageSettings } from './images.ts';

export const imageRoutes = {
  settings: route('GET', '/images', { reply: typed<ImageSettings>(), topics: ['images'] }),
  change: route('PATCH', '/images', {
    body: changeSchema,
    reply: typed<ImageSettings>(),
    loosens: 'depends',
    sentence: 'sign.images',
    secrets: { key: concealed },
  }),
};
