// What the component is built from. Its world uses only one of these exports.
import { exportsOf } from './js/exports.js';
import * as plugin from '../plugin.js';

const { refine, render, extract, collect, evaluate } = exportsOf(plugin);

export const refiner = { refine };
export const template = { render, extract };
export const collector = { collect };
export const evaluator = { evaluate };
