package conformance

var quadtreeTypes = []subject{}
