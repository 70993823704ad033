"""Drawn rocks whose grains are known."""

import itertools

import cv2
import numpy as np

CORNERS = np.array(list(itertools.product((40, 130, 220), repeat=3)))


def rock(seed, diameter=24, *, size=(480, 360), colours=3, elongation=1.4, angle=None, noise=4, blur=0.0, zoom=1):
    """Ellipses of several colours in a matrix of another: the pixels, and each grain's equivalent diameter."""
    random = np.random.default_rng(seed)
    matrix, *minerals = random.permutation(CORNERS)[: colours + 1].tolist()
    fine = 4  # drawn larger and reduced, for edges as soft as a camera's
    canvas = np.full((round(size[1] * zoom) * fine, round(size[0] * zoom) * fine, 3), matrix, np.uint8)
    placed = np.empty((0, 3))
    for _ in range(int(3 * size[0] * size[1] / diameter**2)):
        own = diameter * random.uniform(0.8, 1.2)
        reach = own * elongation**0.5 / 2 + 1.5 + blur
        x, y = random.uniform(reach, np.array(size) - reach)
        if (np.hypot(placed[:, 0] - x, placed[:, 1] - y) > reach + placed[:, 2] * elongation**0.5 / 2 + 1.5).all():
            placed = np.vstack([placed, [x, y, own]])
            axes = np.array([own * elongation**0.5, own / elongation**0.5]) * zoom * fine - 1
            turn = -(random.uniform(0, 180) if angle is None else angle + random.uniform(-4, 4))
            shape = (x * zoom * fine, y * zoom * fine), tuple(axes), turn
            cv2.ellipse(canvas, shape, minerals[random.integers(colours)], -1)
    pixels = cv2.resize(canvas, None, fx=1 / fine, fy=1 / fine, interpolation=cv2.INTER_AREA)
    return photographed(pixels, random, noise, blur), placed[:, 2]


def crystalline(seed, cells=80, *, size=(480, 360), colours=8, noise=4):
    """Grains that touch and fill the image, no two neighbours alike: the pixels, and their equivalent diameters."""
    random = np.random.default_rng(seed)
    step = (size[0] * size[1] / cells) ** 0.5
    seeds = np.stack(np.meshgrid(*(np.arange(step / 2, side, step) for side in size)), axis=-1).reshape(-1, 2)
    seeds = np.clip(seeds + random.uniform(-0.35, 0.35, seeds.shape) * step, 0, np.array(size) - 1).astype(int)
    marks = np.ones(size[::-1], np.uint8)
    marks[seeds[:, 1], seeds[:, 0]] = 0
    cell = cv2.distanceTransformWithLabels(marks, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1] - 1
    mineral = np.full(cell.max() + 1, -1)
    for number in range(len(mineral)):
        beside = mineral[np.unique(cell[cv2.dilate((cell == number).astype(np.uint8), np.ones((7, 7))) > 0])]
        mineral[number] = random.choice(np.setdiff1d(np.arange(colours), beside))
    pixels = random.permutation(CORNERS)[mineral][cell].astype(np.uint8)
    return photographed(pixels, random, noise, 0.6), np.sqrt(4 * np.bincount(cell.ravel()) / np.pi)


def photographed(pixels, random, noise, blur):
    if blur:
        pixels = cv2.GaussianBlur(pixels, (0, 0), blur)
    return np.clip(pixels + noise * random.standard_normal(pixels.shape, np.float32), 0, 255).round().astype(np.uint8)
