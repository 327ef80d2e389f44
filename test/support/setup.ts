import { afterAll } from 'vitest';
import { endFile } from './service.ts';

afterAll(endFile);
