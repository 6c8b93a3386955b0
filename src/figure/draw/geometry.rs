//! Lines in pixels: cut to a panel, and reduced to the points that can be seen.

use crate::figure::model::Point;

/// The stretches of a line inside the box from the origin to `size`. plotters would move outlying points to the
/// edge instead, which draws data that are not there.
pub fn clip(points: &[Point], size: Point) -> Vec<Vec<Point>> {
    let mut stretches: Vec<Vec<Point>> = Vec::new();
    let mut joined = false;
    for &[start, end] in points.array_windows() {
        let inside = clip_segment(start, end, size);
        if let Some([from, to]) = inside {
            match stretches.last_mut() {
                Some(stretch) if joined => stretch.push(to),
                _ => stretches.push(vec![from, to]),
            }
        }
        joined = inside.is_some_and(|[_, to]| to == end);
    }
    stretches
}

/// Liang and Barsky's method.
fn clip_segment(from: Point, to: Point, size: Point) -> Option<[Point; 2]> {
    // A curve that lies along an edge is not cut by rounding.
    const SLACK: f64 = 0.01;
    if from.iter().chain(&to).any(|value| value.is_nan()) {
        return None;
    }
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in 0..2 {
        let change = to[axis] - from[axis];
        let [low, high] = [-SLACK, size[axis] + SLACK].map(|edge| edge - from[axis]);
        if change != 0.0 {
            enter = enter.max((low / change).min(high / change));
            leave = leave.min((low / change).max(high / change));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    let at =
        |share: f64| if share == 1.0 { to } else { [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])) };
    (enter <= leave).then(|| [at(enter), at(leave)])
}

/// The points needed to stay within `tolerance` of a line, by Douglas and Peucker's method.
pub fn simplify(points: &[Point], tolerance: f64) -> Vec<Point> {
    let Some(&first) = points.first() else { return Vec::new() };
    let mut kept = vec![first];
    let mut start = 0;
    let mut ends = vec![points.len() - 1];
    while let Some(&end) = ends.last() {
        let gaps = (start + 1..end).map(|index| (index, squared_gap(points[index], points[start], points[end])));
        match gaps.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, gap)) if gap > tolerance * tolerance => ends.push(index),
            _ => {
                kept.push(points[end]);
                start = end;
                ends.pop();
            }
        }
    }
    kept
}

/// From a point to the nearest point of a segment.
fn squared_gap(point: Point, from: Point, to: Point) -> f64 {
    let dot = |a: Point, b: Point| a[0] * b[0] + a[1] * b[1];
    let (along, offset) = ([to[0] - from[0], to[1] - from[1]], [point[0] - from[0], point[1] - from[1]]);
    let share = if from == to { 0.0 } else { (dot(offset, along) / dot(along, along)).clamp(0.0, 1.0) };
    let gap = [offset[0] - share * along[0], offset[1] - share * along[1]];
    dot(gap, gap)
}

/// The outline of all that a line from left to right touches, in columns `width` wide and on whole pixels. It looks
/// like the line drawn with a pen twice that wide, at a cost that does not grow with the number of points.
pub fn silhouette(points: &[Point], width: f64) -> Vec<Point> {
    let column = |x: f64| (x / width).max(0.0) as usize;
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Vec::new() };
    let first = column(first[0]);
    let mut spans = vec![[f64::INFINITY, f64::NEG_INFINITY]; column(last[0]).saturating_sub(first) + 1];
    let mut touch = |column: usize, y: f64| {
        if let Some([low, high]) = spans.get_mut(column.wrapping_sub(first)) {
            (*low, *high) = (low.min(y), high.max(y));
        }
    };
    for &[[x0, y0], [x1, y1]] in points.array_windows() {
        touch(column(x0), y0);
        touch(column(x1), y1);
        for border in column(x0) + 1..=column(x1) {
            let y = y0 + (y1 - y0) * (border as f64 * width - x0) / (x1 - x0);
            touch(border - 1, y);
            touch(border, y);
        }
    }
    // A pen of one column would make a lone excursion too faint to see.
    for column in (1..spans.len()).rev() {
        spans[column] = [spans[column][0].min(spans[column - 1][0]), spans[column][1].max(spans[column - 1][1])];
    }
    let edge = |side: usize, pen: f64| {
        spans.iter().zip(first..first + spans.len()).flat_map(move |(span, column)| {
            [column, column + 1].map(|border| [border as f64 * width, (span[side] + pen).round()])
        })
    };
    let outline: Vec<Point> = edge(1, 1.0).chain(edge(0, -1.0).rev()).collect();
    // Only the ends of a level stretch are corners.
    outline.chunk_by(|a, b| a[1] == b[1]).flat_map(|level| [level[0], level[level.len() - 1]]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::figure::model::BREAK;

    #[test]
    fn a_line_is_cut_where_it_leaves_and_at_breaks() {
        let line = [[0.0, 0.0], [2.0, 20.0], [4.0, 0.0], [5.0, 0.0], BREAK, [6.0, 1.0], [7.0, 1.0]];
        let rounded = |stretch: &Vec<Point>| stretch.iter().map(|point| point.map(f64::round)).collect::<Vec<_>>();
        let stretches: Vec<_> = clip(&line, [10.0, 10.0]).iter().map(rounded).collect();
        let expected: [&[Point]; 3] =
            [&[[0.0, 0.0], [1.0, 10.0]], &[[3.0, 10.0], [4.0, 0.0], [5.0, 0.0]], &[[6.0, 1.0], [7.0, 1.0]]];
        assert_eq!(stretches, expected);
    }

    #[test]
    fn simplifying_keeps_corners_and_turning_points() {
        let line = [[0.0, 0.0], [1.0, 0.01], [5.0, 0.0], [2.0, 0.0], [2.0, 3.0]];
        assert_eq!(simplify(&line, 0.1), [[0.0, 0.0], [5.0, 0.0], [2.0, 0.0], [2.0, 3.0]]);
    }

    #[test]
    fn a_silhouette_reaches_a_single_spike() {
        let line: Vec<Point> = (0..1000).map(|i| [f64::from(i) / 100.0, if i == 555 { 90.0 } else { 10.0 }]).collect();
        let outline = silhouette(&line, 2.0);
        assert_eq!(outline[2..4], [[4.0, 91.0], [8.0, 91.0]]);
        assert_eq!(outline.len(), 8);
    }
}
