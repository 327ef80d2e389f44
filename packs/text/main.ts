import { servePack, structured } from '../serve.ts';
import { type CleanupInput, cleanUp } from './cleanup.ts';
import { textPack } from './pack.ts';
import { type ReadingInput, readingTime } from './reading-time.ts';

servePack(textPack, {
  text_cleanup: (input: CleanupInput) => structured(cleanUp(input)),
  reading_time: (input: ReadingInput) => structured(readingTime(input)),
});
