package outcrop

import (
	"context"
	"iter"
	"os"

	"google.golang.org/grpc/codes"

	pb "outcrop/outcropv1"
)

const maxImageBytes = 250_000_000

// ImageFile reads a picture to search by, or to classify.
func ImageFile(path string) (*pb.Image, error) {
	size, err := sizeOf(path)
	if err != nil {
		return nil, err
	}
	if size > maxImageBytes {
		return nil, &Error{codes.InvalidArgument, CauseOverLimit, "The image is over 250 MB. Upload it, and use its figure."}
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ImageBytes(content), nil
}

// ImageBytes is ImageFile for a file in memory.
func ImageBytes(content []byte) *pb.Image {
	return &pb.Image{Source: &pb.Image_File{File: content}}
}

// Like makes a search's example of an image. Set its Box to search by a part.
func Like(image *pb.Image) *pb.Example {
	return &pb.Example{Source: &pb.Example_Image{Image: image}}
}

// LikeFigure makes a search's example of a stored figure.
func LikeFigure(id string) *pb.Example {
	return &pb.Example{Source: &pb.Example_FigureId{FigureId: id}}
}

// Search yields the best hit first, as far as the 1,000th. Leave the loop when you have enough.
func (c *Client) Search(ctx context.Context, query *pb.SearchRequest) iter.Seq2[*pb.Hit, error] {
	return Pages(query.GetPageToken(), func(token string) ([]*pb.Hit, string, error) {
		request := shallowCopy(query)
		request.PageToken = token
		page, err := pb.NewSearchServiceClient(c).Search(ctx, request)
		return page.GetHits(), page.GetNextPageToken(), err
	})
}

// Figures lists the figures that meet all the conditions, by document and in reading order.
func (c *Client) Figures(ctx context.Context, filter ...*pb.Condition) iter.Seq2[*pb.Figure, error] {
	return Pages("", func(token string) ([]*pb.Figure, string, error) {
		request := &pb.ListFiguresRequest{Filter: filter, PageSize: pageSize, PageToken: token}
		page, err := pb.NewFigureServiceClient(c).ListFigures(ctx, request)
		return page.GetFigures(), page.GetNextPageToken(), err
	})
}

// Classify returns the likeliest class first: among the request's Labels in plain words, a trained Classifier's,
// or else the kinds.
func (c *Client) Classify(ctx context.Context, request *pb.ClassifyRequest) ([]*pb.Prediction, error) {
	reply, err := pb.NewClassificationServiceClient(c).Classify(ctx, request)
	return reply.GetPredictions(), err
}
